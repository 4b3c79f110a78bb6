/* Rank 0 sends numbers to rank 1: one by one if the first argument is "planted", else in blocks.
 * No reply is awaited, so the ranks need not be on a core at the same time. */
#include <mpi.h>

#include "tests/report/steps.h"

enum {
    NUMBERS = 128 * 1024
};

#define PASS(rank, at, count)                                                                      \
    ((rank) ? MPI_Recv(at, count, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE)             \
            : MPI_Send(at, count, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD))

NAMED static void exchange(int rank, double *numbers, int count)
{
    for (double *at = numbers; at < numbers + NUMBERS; at += count)
        PASS(rank, at, count); /* PLACE: exchange */
}

int main(int argc, char **argv)
{
    static double numbers[NUMBERS];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    WORK(0.2);
    exchange(rank, numbers, is_planted(argc, argv) ? 1 : NUMBERS / 4);
    MPI_Finalize();
    return 0;
}
