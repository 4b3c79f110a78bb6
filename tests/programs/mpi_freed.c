/* A second thread of rank 0 frees the datatype and the communicator that the main thread is sending
 * with. During another send it frees others, which must not keep that one from being counted. With
 * an argument, there is one send, on a communicator that the sampler has not met before. */
#include <mpi.h>
#include <pthread.h>

#include "work.h"

enum {
    ITEMS = 5
};

struct handles {
    MPI_Datatype type;
    MPI_Comm communicator;
};

static struct handles make_handles(void)
{
    struct handles made;
    MPI_Type_contiguous(ITEMS, MPI_INT, &made.type);
    MPI_Type_commit(&made.type);
    MPI_Comm_dup(MPI_COMM_WORLD, &made.communicator);
    return made;
}

static void free_handles(struct handles *handles)
{
    MPI_Type_free(&handles->type);
    MPI_Comm_free(&handles->communicator);
}

static void *free_meanwhile(void *doomed)
{
    MPI_Recv(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    free_handles(doomed);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
    return NULL;
}

/* Rank 0 is inside its call once the probe succeeds, and stays there until the last receive. */
static void send_while_freeing(int rank, struct handles used, struct handles doomed)
{
    int items[ITEMS] = {0};
    if (rank == 0) {
        pthread_t thread;
        CHECK(pthread_create(&thread, NULL, free_meanwhile, &doomed) == 0);
        MPI_Ssend(items, 1, used.type, 1, 0, used.communicator);
        CHECK(pthread_join(thread, NULL) == 0);
        return;
    }
    MPI_Probe(0, 0, used.communicator, MPI_STATUS_IGNORE);
    MPI_Sendrecv(NULL, 0, MPI_INT, 0, 0, NULL, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(items, ITEMS, MPI_INT, 0, 0, used.communicator, MPI_STATUS_IGNORE);
    free_handles(&doomed);
}

int main(int argc, char **argv)
{
    int provided, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    CHECK(provided == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    struct handles first = make_handles();
    if (argc > 1) {
        MPI_Comm_dup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &first.communicator);
        send_while_freeing(rank, (struct handles){MPI_INT, first.communicator}, first);
        return MPI_Finalize();
    }
    send_while_freeing(rank, first, first);
    struct handles kept = make_handles();
    send_while_freeing(rank, kept, make_handles());
    free_handles(&kept);
    return MPI_Finalize();
}
