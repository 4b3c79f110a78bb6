/* Says who it is, without flushing, and then meets the other ranks for five minutes. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("process %d\n", getpid());
    for (int step = 0; step < 3000; step++) {
        usleep(100000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
