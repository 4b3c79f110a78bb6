/* A profile built by hand, whose figures are known, and ways to read what is made of it.
 *
 * Four ranks run for 10 s, in ten slots. Seconds for each rank:
 *
 *   0-4 s    main > solve > solve (wave.c:2)     4
 *   4-8 s    main > solve (wave.c:3)             4 on rank 0; the others are in its MPI_Allreduce
 *   8-10 s   main (wave.c:5)                     MPI_Recv 0.5, MPI_File_write 0.75, open 0.25,
 *                                                nanosleep 0.5
 *
 * Ranks 0 and 1 are detailed. */
#ifndef TESTS_UNIT_REPORTS_FIXTURE_H
#define TESTS_UNIT_REPORTS_FIXTURE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>
#include <math.h>

#include "reports/report.h"

enum {
    MAIN,
    SOLVE,
    ALLREDUCE,
    RECV,
    FILE_WRITE,
    OPEN,
    NANOSLEEP,
    FUNCTIONS
};
enum {
    NODE_INNER_SOLVE = 2,
    NODE_ALLREDUCE = 3,
    NODE_RECV = 5,
    NODES = 9
};
enum {
    RANKS = 4,
    SLOTS = 10,
    CALLS = FUNCTIONS - ALLREDUCE
};

extern struct profile fixture;

/* As cmocka's setup and teardown. What the functions below return lasts until the teardown. */
int fixture_setup(void **state);
int fixture_teardown(void **state);
#define FIXTURE_TEST(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

void *fixture_array(size_t count, size_t size);

/* Gives every string in the profile this value. */
void fixture_set_all_text(const char *text);

/* reading.c */

FILE *capture_begin(void);
const char *capture_end(FILE *stream);

const char *render(enum report_type type);

/* From the JSON report, by dotted path; a number in the path indexes an array. */
json_t *json_at(const char *path);
double number_at(const char *path);
#define assert_figure(path, expected) assert_true(fabs(number_at("data." path) - (expected)) < 1e-6)
#define assert_text(path, expected) assert_string_equal(json_string_value(json_at(path)), expected)

size_t count_lines_starting(const char *text, const char *start);

/* The first line that holds `part`, with its runs of blanks squeezed and its ends trimmed. */
const char *line_with(const char *text, const char *part);

/* Frees all that those have returned. */
void reading_forget(void);

#endif
