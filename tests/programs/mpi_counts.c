/* Makes each kind of MPI call on three ranks, and prints what it knows them to move, as
 * "NAME CALLS SENT RECEIVED". Arguments that the standard ignores hold junk. */
#include <mpi.h>
#include <unistd.h>

#include "work.h"

#define WORLD MPI_COMM_WORLD
#define JUNK ((void *)0xbad)
#define NO_TYPE MPI_DATATYPE_NULL
#define COUNTED(name, sent, received, ...)                                                         \
    (printf(#name " 1 %d %d\n", (int)(sent), (int)(received)), name(__VA_ARGS__))

enum {
    RANKS = 3,
    MANY = 40
};

static int rank, left, right, out[1000], in[1000];
static const int counts[RANKS] = {1, 2, 3};
static const int places[RANKS] = {0, 10, 20};

static void wait_for(MPI_Request *request)
{
    COUNTED(MPI_Wait, 0, 0, request, MPI_STATUS_IGNORE);
}

/* Each receive has room for more than arrives. */
static void blocking(void)
{
    MPI_Status status;
    MPI_Message message;
    MPI_Datatype strided;
    MPI_Type_vector(3, 2, 5, MPI_INT, &strided);
    MPI_Type_commit(&strided);
    COUNTED(MPI_Send, 48, 0, out, 2, strided, right, 1, WORLD);
    COUNTED(MPI_Recv, 0, 48, in, 100, MPI_INT, left, 1, WORLD, MPI_STATUS_IGNORE);
    COUNTED(MPI_Send, 0, 0, out, 9, MPI_INT, MPI_PROC_NULL, 1, WORLD);
    COUNTED(MPI_Recv, 0, 0, in, 9, MPI_INT, MPI_PROC_NULL, 1, WORLD, &status);
    COUNTED(MPI_Sendrecv, 4 * (rank + 1), 4 * (left + 1), out, rank + 1, MPI_INT, right, 2, in, 50,
            MPI_INT, left, 2, WORLD, &status);
    CHECK(status.MPI_SOURCE == left && status.MPI_TAG == 2);
    COUNTED(MPI_Sendrecv_replace, 40, 40, in, 5, MPI_DOUBLE, right, 3, left, 3, WORLD,
            MPI_STATUS_IGNORE);
    COUNTED(MPI_Send, 7, 0, out, 7, MPI_CHAR, right, 4, WORLD);
    COUNTED(MPI_Mprobe, 0, 0, left, 4, WORLD, &message, &status);
    COUNTED(MPI_Mrecv, 0, 7, in, 70, MPI_CHAR, &message, MPI_STATUS_IGNORE);
}

static void post(MPI_Request *requests, int pairs)
{
    for (int i = 0; i < pairs; i++) {
        COUNTED(MPI_Isend, 4 * (i % 10 + 1), 0, out, i % 10 + 1, MPI_INT, right, i, WORLD,
                requests++);
        COUNTED(MPI_Irecv, 0, 4 * (i % 10 + 1), in + 20 * i, 20, MPI_INT, left, i, WORLD,
                requests++);
    }
}

static void nonblocking(void)
{
    static MPI_Request requests[2 * MANY];
    static MPI_Status statuses[2 * MANY];
    int which[6], done, flag;
    post(requests, MANY);
    COUNTED(MPI_Waitall, 0, 0, 2 * MANY, requests, MPI_STATUSES_IGNORE);
    post(requests, 3);
    for (int i = 0; i < 6; i++)
        COUNTED(MPI_Waitany, 0, 0, 6, requests, which, MPI_STATUS_IGNORE);
    post(requests, 3);
    for (int pending = 6; pending > 0; pending -= done)
        COUNTED(MPI_Waitsome, 0, 0, 6, requests, &done, which, statuses);
    post(requests, 3);
    for (int pending = 6; pending > 0; pending -= done, usleep(100))
        COUNTED(MPI_Testsome, 0, 0, 6, requests, &done, which, MPI_STATUSES_IGNORE);
    post(requests, 3);
    for (int pending = 6; pending > 0; pending -= flag, usleep(100))
        COUNTED(MPI_Testany, 0, 0, 6, requests, which, &flag, statuses);
    post(requests, 3);
    for (flag = 0; !flag; usleep(100))
        COUNTED(MPI_Testall, 0, 0, 6, requests, &flag, statuses);
    post(requests, 1);
    for (flag = 0; !flag; usleep(100))
        COUNTED(MPI_Test, 0, 0, &requests[1], &flag, MPI_STATUS_IGNORE);
    wait_for(&requests[0]);
    COUNTED(MPI_Irecv, 0, 0, in, 20, MPI_INT, left, 999, WORLD, requests);
    COUNTED(MPI_Cancel, 0, 0, requests);
    wait_for(requests);
}

static void persistent(void)
{
    MPI_Request requests[2];
    COUNTED(MPI_Send_init, 0, 0, out, 6, MPI_INT, right, 5, WORLD, &requests[0]);
    COUNTED(MPI_Recv_init, 0, 0, in, 60, MPI_INT, left, 5, WORLD, &requests[1]);
    for (int i = 0; i < 3; i++) {
        COUNTED(MPI_Startall, 24, 24, 2, requests);
        COUNTED(MPI_Waitall, 0, 0, 2, requests, MPI_STATUSES_IGNORE);
    }
    COUNTED(MPI_Start, 24, 0, &requests[0]);
    COUNTED(MPI_Start, 0, 24, &requests[1]);
    for (int i = 0; i < 4; i++) /* the last two wait for requests that are inactive */
        wait_for(&requests[i % 2]);
    COUNTED(MPI_Request_free, 0, 0, &requests[0]);
    COUNTED(MPI_Request_free, 0, 0, &requests[1]);
}

static void rooted(void)
{
    int root = rank == 1;
    int own = 4 * counts[rank];
    COUNTED(MPI_Bcast, root * 80, !root * 80, out, 10, MPI_DOUBLE, 1, WORLD);
    COUNTED(MPI_Reduce, 12, root * 12, root ? MPI_IN_PLACE : out, root ? in : NULL, 3, MPI_INT,
            MPI_SUM, 1, WORLD);
    if (root) {
        COUNTED(MPI_Gather, 8, 24, MPI_IN_PLACE, -7, NO_TYPE, in, 2, MPI_INT, 1, WORLD);
        COUNTED(MPI_Gatherv, own, 24, MPI_IN_PLACE, -7, NO_TYPE, in, counts, places, MPI_INT, 1,
                WORLD);
        COUNTED(MPI_Scatter, 24, 8, out, 2, MPI_INT, MPI_IN_PLACE, 77, NO_TYPE, 1, WORLD);
        COUNTED(MPI_Scatterv, 24, own, out, counts, places, MPI_INT, MPI_IN_PLACE, 77, NO_TYPE, 1,
                WORLD);
    } else {
        COUNTED(MPI_Gather, 8, 0, out, 2, MPI_INT, JUNK, 77, NO_TYPE, 1, WORLD);
        COUNTED(MPI_Gatherv, own, 0, out, counts[rank], MPI_INT, JUNK, JUNK, JUNK, NO_TYPE, 1,
                WORLD);
        COUNTED(MPI_Scatter, 0, 8, JUNK, 77, NO_TYPE, in, 2, MPI_INT, 1, WORLD);
        COUNTED(MPI_Scatterv, 0, own, JUNK, JUNK, JUNK, NO_TYPE, in, counts[rank], MPI_INT, 1,
                WORLD);
    }
}

static void unrooted(void)
{
    MPI_Request request;
    int own = 4 * counts[rank];
    const int twos[RANKS] = {2, 2, 2};
    const int mine[RANKS] = {counts[rank], counts[rank], counts[rank]};
    const int byte_places[RANKS] = {0, 40, 80};
    const MPI_Datatype types[RANKS] = {MPI_SHORT, MPI_SHORT, MPI_SHORT};
    COUNTED(MPI_Barrier, 0, 0, WORLD);
    COUNTED(MPI_Allreduce, 16, 16, MPI_IN_PLACE, in, 4, MPI_INT, MPI_SUM, WORLD);
    COUNTED(MPI_Scan, 8, 8, out, in, 2, MPI_INT, MPI_SUM, WORLD);
    COUNTED(MPI_Exscan, 8, rank ? 8 : 0, out, in, 2, MPI_INT, MPI_SUM, WORLD);
    COUNTED(MPI_Reduce_scatter, 24, own, out, in, counts, MPI_INT, MPI_SUM, WORLD);
    COUNTED(MPI_Reduce_scatter_block, 24, 8, out, in, 2, MPI_INT, MPI_SUM, WORLD);
    COUNTED(MPI_Allgather, 8, 24, MPI_IN_PLACE, 77, NO_TYPE, in, 2, MPI_INT, WORLD);
    COUNTED(MPI_Allgatherv, own, 24, MPI_IN_PLACE, 77, NO_TYPE, in, counts, places, MPI_INT, WORLD);
    COUNTED(MPI_Alltoall, 60, 60, out, 5, MPI_INT, in, 5, MPI_INT, WORLD);
    COUNTED(MPI_Alltoallv, 24, 3 * own, out, counts, places, MPI_INT, in, mine, places, MPI_INT,
            WORLD);
    COUNTED(MPI_Alltoallv, 24, 24, MPI_IN_PLACE, JUNK, JUNK, NO_TYPE, in, twos, places, MPI_INT,
            WORLD);
    COUNTED(MPI_Alltoallw, 12, 12, out, twos, byte_places, types, in, twos, byte_places, types,
            WORLD);
    COUNTED(MPI_Iallreduce, 20, 20, out, in, 5, MPI_INT, MPI_MAX, WORLD, &request);
    wait_for(&request);
}

static void other_communicators(void)
{
    MPI_Comm ring, group, inter;
    COUNTED(MPI_Cart_create, 0, 0, WORLD, 1, (int[]){RANKS}, (int[]){1}, 0, &ring);
    COUNTED(MPI_Neighbor_allgather, 12, 24, out, 3, MPI_INT, in, 3, MPI_INT, ring);
    COUNTED(MPI_Neighbor_alltoall, 24, 24, out, 3, MPI_INT, in, 3, MPI_INT, ring);

    /* Ranks 0 and 1 face rank 2. Rank 0 is the root, so rank 1 takes no part. */
    COUNTED(MPI_Comm_split, 0, 0, WORLD, rank / 2, 0, &group);
    COUNTED(MPI_Intercomm_create, 0, 0, group, 0, WORLD, rank == 2 ? 0 : 2, 9, &inter);
    if (rank == 0)
        COUNTED(MPI_Gather, 0, 16, JUNK, 77, NO_TYPE, in, 4, MPI_INT, MPI_ROOT, inter);
    else if (rank == 1)
        COUNTED(MPI_Gather, 0, 0, JUNK, 77, MPI_INT, NULL, 77, MPI_INT, MPI_PROC_NULL, inter);
    else
        COUNTED(MPI_Gather, 16, 0, out, 4, MPI_INT, JUNK, 77, NO_TYPE, 0, inter);
}

static void one_sided(void)
{
    static int exposed[100];
    MPI_Win window;
    COUNTED(MPI_Win_create, 0, 0, exposed, sizeof exposed, 4, MPI_INFO_NULL, WORLD, &window);
    COUNTED(MPI_Win_fence, 0, 0, 0, window);
    COUNTED(MPI_Put, 20, 0, out, 5, MPI_INT, right, 0, 5, MPI_INT, window);
    COUNTED(MPI_Get, 0, 28, in, 7, MPI_INT, right, 10, 7, MPI_INT, window);
    COUNTED(MPI_Accumulate, 8, 0, out, 2, MPI_INT, right, 20, 2, MPI_INT, MPI_SUM, window);
    COUNTED(MPI_Get_accumulate, 12, 12, out, 3, MPI_INT, in + 10, 3, MPI_INT, right, 30, 3, MPI_INT,
            MPI_SUM, window);
    COUNTED(MPI_Fetch_and_op, 0, 4, NULL, in + 20, MPI_INT, right, 40, MPI_NO_OP, window);
    COUNTED(MPI_Compare_and_swap, 8, 4, out, out + 1, in + 30, MPI_INT, right, 50, window);
    COUNTED(MPI_Win_fence, 0, 0, 0, window);
    COUNTED(MPI_Win_free, 0, 0, &window);
}

static void files(void)
{
    MPI_File file;
    COUNTED(MPI_File_open, 0, 0, WORLD, "counts.data", MPI_MODE_CREATE | MPI_MODE_RDWR,
            MPI_INFO_NULL, &file);
    COUNTED(MPI_File_write_at_all, 400, 0, file, 400 * rank, out, 100, MPI_INT, MPI_STATUS_IGNORE);
    COUNTED(MPI_File_sync, 0, 0, file);
    COUNTED(MPI_Barrier, 0, 0, WORLD);
    COUNTED(MPI_File_read_at, 0, 200, file, 1000, in, 100, MPI_INT, MPI_STATUS_IGNORE);
    COUNTED(MPI_File_close, 0, 0, &file);
}

int main(int argc, char **argv)
{
    int size;
    setvbuf(stdout, NULL, _IOLBF, 0);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    CHECK(size == RANKS);
    left = (rank + RANKS - 1) % RANKS;
    right = (rank + 1) % RANKS;
    blocking();
    nonblocking();
    persistent();
    rooted();
    unrooted();
    other_communicators();
    one_sided();
    files();
    return MPI_Finalize();
}
