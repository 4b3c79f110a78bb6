/* Profiles built in memory, whose figures are known, and a way to read their comparison. */
#ifndef TESTS_UNIT_COMPARE_RUNS_H
#define TESTS_UNIT_COMPARE_RUNS_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "reports/compare/compare.h"

#define SAMPLE_SECONDS 0.004

/* Self time of each rank in a function that main calls. */
struct work {
    const char *function;
    double seconds;
    enum activity activity; /* an MPI activity makes it an MPI call */
    const char *file;       /* or NULL */
    uint32_t line;
};

/* A complete run. It lasts until the teardown. */
struct profile *run_create(uint32_t ranks);

/* Work follows the work before it. Work that `overlaps` is interleaved with it instead. */
void run_add(struct profile *run, struct work work, bool overlaps);
#define THEN(run, ...) run_add(run, (struct work){.function = __VA_ARGS__}, false)
#define WITH(run, ...) run_add(run, (struct work){.function = __VA_ARGS__}, true)

void run_set_source(struct profile *run, const char *file, const char *text);

/* Makes the comparison that the functions below read. */
struct comparison *compare(struct profile *baseline, struct profile *current);

/* By dotted path; a number in the path indexes an array. */
json_t *found(const char *path);
#define NUMBER(path) json_number_value(found(path))
#define TEXT(path) json_string_value(found(path))
#define COUNT(path) json_array_size(found(path))

const char *printed(size_t width);

int runs_teardown(void **state);
#define RUNS_TEST(test) cmocka_unit_test_teardown(test, runs_teardown)

#endif
