/* Two ranks share the same work, unevenly if the first argument is "planted". */
#include <mpi.h>

#include "tests/report/steps.h"

NAMED static void assemble(void)
{
    WORK(0.1);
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
    double share = !is_planted(argc, argv) ? 0.5 : rank == 1 ? 1 : 0;
    for (int step = 0; step < 2; step++) {
        assemble();
        solve(0.5 * share);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
