/* Three phases of known length, paced by the wall clock.
 *
 *   phases ASSEMBLE SOLVE REPORT [STATUS]      seconds of each, and the exit status */
#include "tests/programs/work.h"

/* A macro, so that the time is each function's own. */
#define WORK(seconds)                                                                              \
    for (double end = now() + (seconds); now() < end;)                                             \
        for (int turn = 0; turn < 100000; turn++)                                                  \
    __asm__ volatile("")

NAMED static void assemble(double seconds)
{
    WORK(seconds); /* assembling */
}

NAMED static void solve(double seconds)
{
    WORK(seconds); /* solving */
}

NAMED static void report(double seconds)
{
    WORK(seconds); /* reporting */
}

int main(int argc, char **argv)
{
    CHECK(argc >= 4);
    assemble(strtod(argv[1], NULL));
    solve(strtod(argv[2], NULL));
    report(strtod(argv[3], NULL));
    return argc > 4 ? (int)strtol(argv[4], NULL, 10) : 0;
}
