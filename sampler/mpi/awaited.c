#include "sampler/mpi/awaited.h"

#include "sampler/mpi/freed_handles.h"

enum {
    REQUESTS_LOOKED_AT = 16,
    REMEMBERED_COMMUNICATORS = 16,
    NO_POSITION = -1
};

/* The communicator of the call just noted, if no earlier call has accepted it; or 0. */
static word unchecked;

INLINE void add(uint32_t peer)
{
    struct call_peers *latest = &call_log.latest;
    for (unsigned i = 0; i < latest->count; i++)
        if (latest->peers[i] == peer)
            return;
    if (latest->count < SPOOL_CALL_PEERS)
        latest->peers[latest->count++] = peer;
    else
        latest->peers[SPOOL_CALL_PEERS - 1] = WAIT_FOR_ANYONE;
}

INLINE void add_rank(int rank)
{
    if (rank != PEER_NONE)
        add(rank < 0 ? WAIT_FOR_ANYONE : (uint32_t)rank);
}

/* Every member must find the same number without asking the others. Its size and three of its
 * members tell a communicator from nearly all others with different members. */
static uint32_t identify(word communicator)
{
    struct mpi_peers peers = handle_peers(communicator);
    if (peers.is_inter || peers.local_size < 1)
        return WAIT_FOR_ANYONE;
    if ((unsigned)peers.local_size == mpi_abi.world_size)
        return WAIT_FOR_WORLD;
    const int members[] = {0, peers.local_size / 2, peers.local_size - 1};
    uint64_t hash = hash_add(HASH_START, (uint64_t)peers.local_size);
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        hash = hash_add(hash, (uint64_t)world_rank_of(communicator, members[i]));
    return WAIT_FOR_WORLD | (uint32_t)(hash_spread(hash) >> 33) | 1;
}

static uint32_t collective_of(word communicator)
{
    static struct {
        uint32_t reference;
        uint32_t peer;
    } remembered[REMEMBERED_COMMUNICATORS];
    if (communicator == mpi_abi.world)
        return WAIT_FOR_WORLD;
    uint32_t reference = world_rank_reference_before_call(communicator);
    if (!reference) {
        unchecked = communicator;
        return WAIT_FOR_ANYONE;
    }
    typeof(*remembered) *entry = &remembered[reference % REMEMBERED_COMMUNICATORS];
    if (entry->reference != reference) {
        entry->peer = identify(communicator);
        entry->reference = reference;
    }
    return entry->peer;
}

/* These take a communicator first, and return a new one last. */
static bool makes_communicator(enum call call)
{
    return call == CALL_MPI_Comm_create || call == CALL_MPI_Comm_dup ||
           call == CALL_MPI_Comm_split || call == CALL_MPI_Comm_split_type ||
           call == CALL_MPI_Cart_create || call == CALL_MPI_Cart_sub;
}

/* For the collectives that block. */
static int communicator_position(const struct invocation *invocation)
{
    enum call call = invocation->call;
    if (call >= CALL_MPI_Barrier && call <= CALL_MPI_Ineighbor_alltoallw)
        return call_descriptions[call].name[sizeof "MPI_" - 1] == 'I'
                   ? NO_POSITION
                   : invocation->description->argument_count - 1;
    return makes_communicator(call) ? 0 : NO_POSITION;
}

void awaited_note_requests(enum call call, unsigned binding, const void *handles, int count)
{
    call_log.latest.call = (uint16_t)call;
    call_log.latest.count = 0;
    for (int i = 0; i < count && i < REQUESTS_LOOKED_AT; i++)
        add_rank(requests_peer(request_key(binding, handles, i)));
    if (count > REQUESTS_LOOKED_AT)
        add(WAIT_FOR_ANYONE);
}

static void add_requests(const struct invocation *invocation)
{
    const struct mpi_arguments *arguments = &invocation->arguments;
    bool is_single = invocation->description->handling == HANDLING_COMPLETE_ONE;
    int position = is_single ? 0 : 1;
    int count = !arguments->at[position] ? 0 : is_single ? 1 : argument_int(arguments, 0);
    awaited_note_requests(invocation->call, arguments->binding,
                          (const void *)arguments->at[position], count);
}

void awaited_note(const struct invocation *invocation)
{
    enum handling handling = invocation->description->handling;
    bool is_timed = LOAD(invocation->open->started_ns) != 0;
    unchecked = 0;
    /* These cannot hang, and are not logged either. */
    if (!is_timed && (handling == HANDLING_POST_RECEIVE || handling == HANDLING_POST_SEND ||
                      call_is_poll(invocation->call)))
        return;
    call_log.latest.call = (uint16_t)invocation->call;
    call_log.latest.count = 0;
    int position = communicator_position(invocation);
    if (handling >= HANDLING_COMPLETE_ONE) {
        add_requests(invocation);
    } else if (position != NO_POSITION) {
        add(collective_of(argument_communicator(&invocation->arguments, position)));
    } else {
        struct named_peers named = peers_before_call(invocation->call, &invocation->arguments);
        add_rank(named.source);
        add_rank(named.destination);
        if (named.source == PEER_UNKNOWN || named.destination == PEER_UNKNOWN)
            unchecked = named.communicator;
    }
}

void awaited_note_success(const struct invocation *invocation)
{
    word communicator = unchecked;
    if (communicator && handle_hold(communicator)) {
        if (world_rank_reference(communicator))
            awaited_note(invocation);
        handle_release(communicator);
    }
    if (!makes_communicator(invocation->call))
        return;
    /* Its very first call may be the one that hangs. */
    word made = argument_communicator_at(&invocation->arguments,
                                         invocation->description->argument_count - 1);
    if (!handle_is_null(made))
        world_rank_reference(made);
}
