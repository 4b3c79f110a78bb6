/* Computes, sleeps and waits in MPI, and prints "RANK KIND PERCENT" as its own clock saw them. */
#include <mpi.h>
#include <unistd.h>

#include "tests/programs/work.h"

int main(int argc, char **argv)
{
    int rank, sum;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double computing = 0, sleeping = 0, start = now();
    for (int round = 0; round < 4; round++) {
        double before = now();
        spin(rank == 0 ? 0.5 : 0.25);
        double between = now();
        usleep(250000);
        computing += between - before;
        sleeping += now() - between;
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    }
    double percent = (now() - start) / 100;
    MPI_Finalize();
    printf("%d compute %f\n%d sleep %f\n%d mpi_collective %f\n", rank, computing / percent, rank,
           sleeping / percent, rank, 100 - (computing + sleeping) / percent);
    return 0;
}
