/* Sends to itself so often that few calls are timed, and prints what `mpi_calls` must hold. */
#include <mpi.h>

#include "work.h"

enum {
    ROUNDS = 100000
};

static long tests, tests_of_any, probes;

NAMED static void exchange(MPI_Status *status)
{
    int out[3] = {0}, in[8], flag, index;
    MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL, MPI_REQUEST_NULL};

    MPI_Irecv(in, 8, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Testany(3, requests, &index, &flag, status);
    CHECK(!flag);
    MPI_Send(out, 3, MPI_INT, 0, 0, MPI_COMM_WORLD);
    for (tests_of_any++; !flag; tests_of_any++)
        MPI_Testany(3, requests, &index, &flag, status);
    CHECK(index == 2);

    MPI_Irecv(in, 8, MPI_INT, 0, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Send(out, 0, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Send(out, 3, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    for (flag = 0; !flag; tests++)
        MPI_Test(&requests[0], &flag, status);

    MPI_Isend(out, 2, MPI_INT, 0, 7, MPI_COMM_WORLD, &requests[1]);
    for (flag = 0; !flag; probes++)
        MPI_Iprobe(0, 7, MPI_COMM_WORLD, &flag, status);
    MPI_Recv(in, 8, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD, status);
    CHECK(status == MPI_STATUS_IGNORE || status->MPI_TAG == 7);
    for (flag = 0; !flag; tests++)
        MPI_Test(&requests[1], &flag, status);
}

int main(int argc, char **argv)
{
    MPI_Status status;
    MPI_Init(&argc, &argv);
    for (int round = 0; round < ROUNDS; round++)
        exchange(round % 2 ? &status : MPI_STATUS_IGNORE);
    printf("MPI_Iprobe %ld 0 0\n", probes);
    printf("MPI_Irecv %d 0 %d\n", 2 * ROUNDS, 12 * ROUNDS);
    printf("MPI_Isend %d %d 0\n", ROUNDS, 8 * ROUNDS);
    printf("MPI_Recv %d 0 %d\n", ROUNDS, 8 * ROUNDS);
    printf("MPI_Send %d %d 0\n", 3 * ROUNDS, 12 * ROUNDS);
    printf("MPI_Test %ld 0 0\n", tests);
    printf("MPI_Testany %ld 0 0\n", tests_of_any);
    return MPI_Finalize();
}
