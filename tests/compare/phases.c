/* Three phases of known length, paced by the wall clock. Build it with -O1: more would fold the
 * three into one function.
 *
 *   phases ASSEMBLE SOLVE REPORT [ROUNDS [STATUS]]
 *
 * The seconds of each are shared among the rounds. With -DUSE_MPI, the ranks share out the solving,
 * and wait for each other after it. */
#include "tests/programs/work.h"

#ifdef USE_MPI
#include <mpi.h>
#endif

static double deadline;

/* A macro, so that the time is each function's own. */
#define WORK(seconds)                                                                              \
    for (deadline += (seconds); now() < deadline;)                                                 \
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
    int ranks = 1;
#ifdef USE_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
#endif
    long rounds = argc > 4 ? strtol(argv[4], NULL, 10) : 1;
    deadline = now();
    for (long round = 0; round < rounds; round++) {
        assemble(strtod(argv[1], NULL) / (double)rounds);
        solve(strtod(argv[2], NULL) / (double)rounds / ranks);
#ifdef USE_MPI
        MPI_Barrier(MPI_COMM_WORLD);
#endif
        report(strtod(argv[3], NULL) / (double)rounds);
    }
#ifdef USE_MPI
    MPI_Finalize();
#endif
    return argc > 5 ? (int)strtol(argv[5], NULL, 10) : 0;
}
