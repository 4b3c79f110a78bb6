#include "sampler/mpi/peers.h"

#include "sampler/mpi/freed_handles.h"

/* Positions in a call's list of arguments, from 0. */
struct envelope {
    int8_t destination;
    int8_t source;
    int8_t communicator; /* 0 in a call that names no peer */
};

enum {
    ABSENT = -1
};

#define ROW(name, ...) [CALL_MPI_##name - FIRST_MPI_CALL] = {__VA_ARGS__}
#define SEND(name) ROW(name, 3, ABSENT, 5)

static const struct envelope envelopes[CALL_COUNT - FIRST_MPI_CALL] = {
    SEND(Send),
    SEND(Isend),
    SEND(Send_init),
    SEND(Bsend),
    SEND(Ibsend),
    SEND(Bsend_init),
    SEND(Ssend),
    SEND(Issend),
    SEND(Ssend_init),
    SEND(Rsend),
    SEND(Irsend),
    SEND(Rsend_init),
    ROW(Recv, ABSENT, 3, 5),
    ROW(Irecv, ABSENT, 3, 5),
    ROW(Recv_init, ABSENT, 3, 5),
    ROW(Sendrecv, 3, 8, 10),
    ROW(Isendrecv, 3, 8, 10),
    ROW(Sendrecv_replace, 3, 5, 7),
    ROW(Isendrecv_replace, 3, 5, 7),
    ROW(Probe, ABSENT, 0, 2),
    ROW(Iprobe, ABSENT, 0, 2),
    ROW(Mprobe, ABSENT, 0, 2),
    ROW(Improbe, ABSENT, 0, 2),
    ROW(Psend_init, 4, ABSENT, 6),
    ROW(Precv_init, ABSENT, 4, 6),
};

int peer_destination(enum call call, const struct mpi_arguments *arguments)
{
    struct envelope at = envelopes[call - FIRST_MPI_CALL];
    if (!at.communicator || at.destination == ABSENT)
        return PEER_NONE;
    return world_rank_of(argument_communicator(arguments, at.communicator),
                         argument_int(arguments, at.destination));
}

static int peer_source(enum call call, const struct mpi_arguments *arguments)
{
    struct envelope at = envelopes[call - FIRST_MPI_CALL];
    if (!at.communicator || at.source == ABSENT)
        return PEER_NONE;
    return world_rank_of(argument_communicator(arguments, at.communicator),
                         argument_int(arguments, at.source));
}

struct named_peers peers_before_call(enum call call, const struct mpi_arguments *arguments)
{
    struct envelope at = envelopes[call - FIRST_MPI_CALL];
    struct named_peers peers = {PEER_NONE, PEER_NONE, 0};
    if (!at.communicator)
        return peers;
    word communicator = peers.communicator = argument_communicator(arguments, at.communicator);
    if (at.source != ABSENT)
        peers.source = world_rank_before_call(communicator, argument_int(arguments, at.source));
    if (at.destination != ABSENT)
        peers.destination =
            world_rank_before_call(communicator, argument_int(arguments, at.destination));
    return peers;
}

void peer_note(struct request *request, enum call call, const struct mpi_arguments *arguments)
{
    struct envelope at = envelopes[call - FIRST_MPI_CALL];
    request->is_send = at.communicator && at.destination != ABSENT;
    request->peer =
        request->is_send ? peer_destination(call, arguments) : peer_source(call, arguments);
}

void peers_forget_communicator(const void *mpi, const struct mpi_arguments *arguments)
{
    if (!mpi_abi_understands(mpi, arguments->binding) || !arguments->at[0]) {
        world_rank_forget_all();
        return;
    }
    word communicator = argument_communicator_at(arguments, 0);
    freed_handles_add(communicator);
    world_rank_forget(communicator);
}
