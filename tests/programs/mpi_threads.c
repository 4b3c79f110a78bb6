/* Four threads of each rank exchange messages at once. MPI is started by a second thread. */
#include <mpi.h>
#include <pthread.h>

#include "work.h"

enum {
    THREADS = 4,
    ROUNDS = 500
};

static void *exchange(void *tag)
{
    int rank, out[3] = {0}, in[30];
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < ROUNDS; i++) {
        MPI_Request request;
        MPI_Irecv(in, 30, MPI_INT, rank, (int)(long)tag, MPI_COMM_WORLD, &request);
        MPI_Send(out, 3, MPI_INT, rank, (int)(long)tag, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

NAMED static void *run_mpi(void *unused)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    pthread_t threads[THREADS];
    for (long i = 1; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, exchange, (void *)i) == 0);
    exchange(0);
    for (int i = 1; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    burn(0.2);
    MPI_Finalize();
    return unused;
}

int main(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run_mpi, NULL) == 0);
    return pthread_join(thread, NULL);
}
