/* Messages and collective calls on both sides of each boundary of the histogram. */
#include <mpi.h>

enum {
    LARGEST = 4 << 20
};

int main(int argc, char **argv)
{
    static const int sizes[] = {0,     63,     64,     1023,        1024,   16383,
                                16384, 262143, 262144, LARGEST - 1, LARGEST};
    static char bytes[LARGEST];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (unsigned i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        /* The smallest is sent eleven times, and the largest once. */
        for (unsigned n = i; n < sizeof sizes / sizeof *sizes; n++)
            if (rank == 0)
                MPI_Send(bytes, sizes[i], MPI_CHAR, 1, 0, MPI_COMM_WORLD);
            else
                MPI_Recv(bytes, LARGEST, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Bcast(bytes, sizes[i], MPI_CHAR, 0, MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
