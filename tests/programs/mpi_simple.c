/* mpi_simple [leave|abort]: ten reductions and some work. Then the last rank may misbehave. */
#include <mpi.h>
#include <string.h>

#include "work.h"

#ifndef SECONDS
#define SECONDS 0.3
#endif

NAMED static void work(void)
{
    burn(SECONDS);
}

int main(int argc, char **argv)
{
    int rank, size, sum = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    work();
    for (int i = 0; i < 10; i++)
        MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == size - 1) {
        printf("%d ranks, sum %d\n", size, sum);
        fflush(stdout);
        if (argc > 1 && strcmp(argv[1], "abort") == 0)
            MPI_Abort(MPI_COMM_WORLD, 7);
        if (argc > 1)
            return 0;
    }
    return MPI_Finalize();
}
