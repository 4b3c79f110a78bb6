/* Turns a rank of any communicator into a rank of MPI_COMM_WORLD, by local queries alone. Each
 * answer is remembered until the communicator is freed. */
#ifndef SAMPLER_MPI_WORLD_RANK_H
#define SAMPLER_MPI_WORLD_RANK_H

#include "sampler/mpi/abi.h"

/* What stands in for a world rank where there is none. */
enum {
    PEER_NONE = -1,    /* MPI_PROC_NULL, or a call that has no single peer */
    PEER_ANY = -2,     /* MPI_ANY_SOURCE, until the message arrives */
    PEER_OUTSIDE = -3, /* of another job, as after MPI_Comm_spawn; or there is no MPI_COMM_WORLD */
    PEER_UNKNOWN = -4  /* no call has accepted the communicator yet, or it has been freed */
};

int world_rank_look_up(word communicator, int rank);
int world_rank_check_and_look_up(word communicator, int rank);

static inline bool is_rank_of_world(word communicator, int rank)
{
    return __builtin_expect(((communicator ^ mpi_abi.world) & mpi_abi.handle_mask) == 0 &&
                                (unsigned)rank < mpi_abi.world_size,
                            true);
}

/* `communicator` is a C handle that a call has just accepted. In an intercommunicator, `rank` is of
 * the remote group, as it is in a send. One that was freed during the call gives PEER_UNKNOWN. */
static inline int world_rank_of(word communicator, int rank)
{
    if (is_rank_of_world(communicator, rank))
        return rank;
    return world_rank_look_up(communicator & mpi_abi.handle_mask, rank);
}

/* The same for arguments that MPI has yet to check. It raises no error, because it asks nothing
 * about a communicator that may be invalid. A rank out of range gives PEER_OUTSIDE. */
static inline int world_rank_before_call(word communicator, int rank)
{
    if (is_rank_of_world(communicator, rank))
        return rank;
    return world_rank_check_and_look_up(communicator & mpi_abi.handle_mask, rank);
}

/* Returns a number for a communicator that a call has just accepted or made. Unlike its handle, the
 * number is not used again once the communicator is freed. It is 0 without MPI_COMM_WORLD. */
uint32_t world_rank_reference(word communicator);

/* The same for any handle, but 0 unless it has a number already. */
uint32_t world_rank_reference_before_call(word communicator);

/* Call one of these before a communicator is freed, since MPI may then reuse its handle. */
void world_rank_forget(word communicator);
void world_rank_forget_all(void);

#endif
