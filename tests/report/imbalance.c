/* Two ranks share the same work, unevenly if the first argument is "planted". Both also assemble,
 * for longer than the difference, so the hottest function is not the one at fault. */
#include <mpi.h>
#include <string.h>

#include "tests/report/steps.h"

NAMED static void assemble(double seconds)
{
    WORK(seconds);
}

NAMED static void solve(double seconds)
{
    WORK(seconds); /* PLACE: solve */
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double share = !is_planted(argc, argv) ? 0.5 : rank == 1 ? 0.95 : 0.05;
    double start = now();
    for (int step = 0; step < 2; step++) {
        assemble(0.3);
        solve(0.3 * share);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("seconds %f\n", now() - start);
    MPI_Finalize();
    return 0;
}
