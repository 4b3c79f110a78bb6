/* Two ranks compute, then deadlock: rank 0 waits for a message that rank 1 never sends. Rank 0
 * works four times as long as rank 1. With an argument, they end normally instead. */
#include <mpi.h>
#include <stdio.h>

static volatile double sum;

__attribute__((noinline)) static void work(double seconds)
{
    for (double end = MPI_Wtime() + seconds; MPI_Wtime() < end;)
        for (int i = 0; i < 100000; i++)
            sum += i; /* </script> "hot" */
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    static char greeting[4000];
    if (rank == 0)
        MPI_Send(greeting, sizeof greeting, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    else
        MPI_Recv(greeting, sizeof greeting, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    work(rank == 0 ? 1.6 : 0.4);
    MPI_Barrier(MPI_COMM_WORLD);

    if (argc == 1 && rank == 0) {
        fclose(fopen("stuck", "w"));
        MPI_Recv(&rank, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
