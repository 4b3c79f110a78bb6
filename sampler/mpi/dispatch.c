#include "sampler/mpi/dispatch.h"

#include "sampler/mpi/awaited.h"
#include "sampler/mpi/destinations.h"
#include "sampler/mpi/freed_handles.h"

enum {
    REGISTER_ARGUMENTS = 6
};

static const struct mpi_call descriptions[CALL_COUNT - FIRST_MPI_CALL] = {
#define MPI_CALL(name, arguments, class, rule, handling)                                           \
    {traffic_##rule, arguments, HANDLING_##handling},
#include "sampler/mpi/calls.def"
#undef MPI_CALL
};

static bool fits_in_registers(const struct invocation *invocation)
{
    return invocation->description->argument_count <= REGISTER_ARGUMENTS &&
           !(invocation->arguments.binding & BINDING_FORTRAN);
}

static word call_real(const struct invocation *invocation)
{
    typedef word short_call(word, word, word, word, word, word);
    typedef word long_call(word, word, word, word, word, word, word, word, word, word, word, word,
                           word, word);
    const word *a = invocation->arguments.at;
    if (fits_in_registers(invocation))
        return ((short_call *)invocation->real)(a[0], a[1], a[2], a[3], a[4], a[5]);
    return ((long_call *)invocation->real)(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                                           a[9], a[10], a[11], a[12], a[13]);
}

bool mpi_invoke(struct invocation *invocation)
{
    if (!(invocation->arguments.binding & BINDING_FORTRAN)) {
        invocation->result = call_real(invocation);
        return (int)invocation->result == 0;
    }
    /* In mpi_f08 the error code is optional. MPI_Init has no argc and argv in Fortran. */
    const struct mpi_call *description = invocation->description;
    word *error_argument =
        &invocation->arguments
             .at[description->argument_count - (description->handling == HANDLING_INIT ? 2 : 0)];
    word given = *error_argument;
    int own_code = 0;
    *error_argument = given ? given : (word)&own_code;
    invocation->result = call_real(invocation);
    *error_argument = given;
    return (given ? *(const int *)given : own_code) == 0;
}

static void track(const struct invocation *invocation, struct request request)
{
    request.handle =
        argument_request_at(&invocation->arguments, invocation->description->argument_count - 1, 0);
    request.call = (uint16_t)invocation->call;
    peer_note(&request, invocation->call, &invocation->arguments);
    requests_put(request);
}

static enum size_kind size_kind_of(enum call call)
{
    enum activity activity = call_descriptions[call].activity;
    return activity == ACTIVITY_MPI_P2P          ? SIZES_MPI_P2P
           : activity == ACTIVITY_MPI_COLLECTIVE ? SIZES_MPI_COLLECTIVE
           : activity == ACTIVITY_IO_READ        ? SIZES_READ
                                                 : SIZES_WRITE;
}

static void count_transfer(const struct invocation *invocation, enum call call,
                           struct traffic traffic)
{
    if (!traffic.sends_no_message)
        count_size(counter_of(invocation->open), size_kind_of(call),
                   traffic.sent > traffic.received ? traffic.sent : traffic.received);
}

static void count_message(const struct invocation *invocation, int peer, uint64_t bytes)
{
    if (peer != PEER_NONE && counter_of(invocation->open).counts)
        destinations_count(peer, bytes);
}

static struct traffic start_requests(const struct invocation *invocation, int index, int count)
{
    struct traffic traffic = {0};
    for (int i = 0; i < count; i++) {
        struct request request =
            requests_get(argument_request_at(&invocation->arguments, index, i));
        traffic.sent += request.each_start.sent;
        traffic.received += request.each_start.received;
        if (request.handle && !request.is_receive &&
            descriptions[request.call - FIRST_MPI_CALL].traffic)
            count_transfer(invocation, request.call, request.each_start);
        if (request.is_send && request.is_persistent)
            count_message(invocation, request.peer, request.each_start.sent);
        if (request.is_receive && request.call != invocation->call) {
            request.call = (uint16_t)invocation->call;
            requests_put(request);
        }
    }
    return traffic;
}

static void free_request(struct invocation *invocation)
{
    struct request request = {0};
    if (invocation->arguments.at[0])
        request = requests_get(argument_request_at(&invocation->arguments, 0, 0));
    if (mpi_invoke(invocation))
        requests_remove(&request);
}

/* Returns whether the call succeeded. */
static bool invoke_and_count(struct invocation *invocation)
{
    const struct mpi_call *description = invocation->description;
    struct mpi_arguments *arguments = &invocation->arguments;
    int last = description->argument_count - 1;
    if (description->handling == HANDLING_RECEIVE && argument_ignores_status(arguments, last))
        arguments->at[last] =
            (word)memset(invocation->own_status, 0, sizeof invocation->own_status);
    /* Another thread may free the communicator during the call. */
    int destination = mpi_abi.is_threaded && description->traffic
                          ? peers_before_call(invocation->call, arguments).destination
                          : PEER_UNKNOWN;
    if (!mpi_invoke(invocation))
        return false;

    struct traffic traffic = {0};
    if (description->traffic)
        traffic = description->traffic(arguments);
    if (description->traffic && description->handling != HANDLING_PERSISTENT) {
        count_transfer(invocation, invocation->call, traffic);
        if (destination == PEER_UNKNOWN)
            destination = peer_destination(invocation->call, arguments);
        count_message(invocation, destination, traffic.sent);
    }
    switch (description->handling) {
    case HANDLING_RECEIVE:
        traffic.received = status_received_bytes((const void *)arguments->at[last], 0, false);
        if (call_descriptions[invocation->call].activity == ACTIVITY_IO_READ)
            count_transfer(invocation, invocation->call, traffic);
        break;
    case HANDLING_POST_RECEIVE:
        track(invocation, (struct request){.is_receive = true});
        break;
    case HANDLING_POST_SEND:
        track(invocation, (struct request){0});
        break;
    case HANDLING_PERSISTENT:
        track(invocation, (struct request){.is_persistent = true, .each_start = traffic});
        return true;
    case HANDLING_PERSISTENT_RECEIVE:
        track(invocation, (struct request){.is_persistent = true, .is_receive = true});
        break;
    case HANDLING_START:
        traffic = start_requests(invocation, 0, 1);
        break;
    case HANDLING_START_ALL:
        traffic = start_requests(invocation, 1, argument_int(arguments, 0));
        break;
    default:
        break;
    }
    count_call(counter_of(invocation->open), invocation->call, 0, traffic.sent, traffic.received);
    return true;
}

static void handle_communication(struct invocation *invocation)
{
    enum handling handling = invocation->description->handling;
    /* Counted first, so that a call that never returns is there too. */
    count_call(counter_of(invocation->open), invocation->call, 1, 0, 0);
    bool is_understood = mpi_abi_understands(invocation->mpi, invocation->arguments.binding);
    bool is_noted = is_understood && LOAD(invocation->open->may_time);
    freed_handles_begin_call();
    if (is_noted)
        awaited_note(invocation);
    if (!is_understood)
        invocation->result = call_real(invocation);
    else if (handling == HANDLING_FREE)
        free_request(invocation);
    else if (handling >= HANDLING_COMPLETE_ONE)
        mpi_complete_requests(invocation);
    else if (invoke_and_count(invocation) && is_noted)
        awaited_note_success(invocation);
    if (LOAD(invocation->open->started_ns))
        call_log_finish(invocation->open);
}

static void gather_arguments(struct invocation *invocation, const word *registers, const word *rest)
{
    word *at = invocation->arguments.at;
    /* Word by word: a wider read would wait for the stub's stores to reach the cache. */
#pragma GCC unroll 6
    for (int i = 0; i < REGISTER_ARGUMENTS; i++)
        at[i] = ((const volatile word *)registers)[i];
    if (fits_in_registers(invocation))
        return;
    /* Fortran adds the error code, and the lengths of up to two strings. */
    int count = invocation->description->argument_count +
                (invocation->arguments.binding & BINDING_FORTRAN ? 3 : 0);
    for (int i = REGISTER_ARGUMENTS; i < MPI_MAX_ARGUMENTS; i++)
        at[i] = i < count ? rest[i - REGISTER_ARGUMENTS] : 0;
}

static word free_type(const struct invocation *invocation)
{
    const struct mpi_arguments *arguments = &invocation->arguments;
    if (mpi_abi_understands(invocation->mpi, arguments->binding) && arguments->at[0])
        freed_handles_add(argument_type_at(arguments, 0));
    return call_real(invocation);
}

word mpi_dispatch_split(struct entry_point *entry, const word *registers, const word *rest,
                        const word *frame)
{
    if (__builtin_expect(!LOAD(entry->is_prepared), false))
        entry_point_prepare(entry);
    struct invocation invocation;
    invocation.call = entry->name.call;
    invocation.description = &descriptions[invocation.call - FIRST_MPI_CALL];
    invocation.arguments.binding = entry->name.binding;
    invocation.real = LOAD(entry->real);
    invocation.mpi = LOAD(entry->mpi);
    gather_arguments(&invocation, registers, rest);
    if (invocation.call == CALL_MPI_Type_free)
        return free_type(&invocation);
    /* Also inside another call, where the callback of an attribute may free a communicator. */
    if (invocation.call == CALL_MPI_Comm_free || invocation.call == CALL_MPI_Comm_disconnect)
        peers_forget_communicator(invocation.mpi, &invocation.arguments);
    invocation.open = call_enter(invocation.call, frame);
    if (!invocation.open)
        return call_real(&invocation);
    if (invocation.description->handling >= HANDLING_INIT)
        mpi_handle_lifecycle(&invocation);
    else
        handle_communication(&invocation);
    call_leave(invocation.open);
    return invocation.result;
}

__attribute__((used)) word mpi_dispatch(struct entry_point *entry, const word *registers,
                                        const word *frame)
{
    return mpi_dispatch_split(entry, registers, frame + 2, frame);
}
