/* What the programs with a planted fault share. */
#ifndef TESTS_REPORT_STEPS_H
#define TESTS_REPORT_STEPS_H

#include <stdbool.h>
#include <string.h>

#include "tests/programs/work.h"

/* Computes for that much wall time, however busy the machine is. As a macro, it leaves all of the
 * time on the line that uses it. */
#define WORK(seconds)                                                                              \
    for (double end = now() + (seconds); now() < end;)                                             \
        for (int turn = 0; turn < 20000; turn++)                                                   \
    __asm__ volatile("")

static inline bool is_mode(int argc, char **argv, const char *mode)
{
    return argc > 1 && strcmp(argv[1], mode) == 0;
}

static inline bool is_planted(int argc, char **argv)
{
    return is_mode(argc, argv, "planted");
}

#endif
