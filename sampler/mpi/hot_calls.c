/* The C binding of the HOT_CALLs in calls.def, which set a job's latency or come by the million.
 * When one is outermost and too frequent to be timed, it skips the general dispatch, which would
 * add a tenth to the latency within a node. It counts just what the dispatch would. */
#include "sampler/mpi/dispatch.h"
#include "sampler/wrap/real.h"

#define SIX word a, word b, word c, word d, word e, word f

enum {
    REQUESTS_POLLED_MAX = 16
};

typedef word with_six(SIX);
typedef word with_seven(SIX, word g);

struct hot_call {
    enum call call;
    struct open_call *open; /* NULL if the dispatch must handle it */
    void *real;
};

INLINE struct hot_call begin(enum call call, struct entry_point *entry, const word *frame)
{
    const struct target *target = LOAD(entry->targets);
    struct open_call *open = call_if_hot(call);
    if (__builtin_expect(!open || !target || !target_serves(target, frame[1]) ||
                             !mpi_abi_understands(target->mpi, 0),
                         false))
        return (struct hot_call){0};
    call_open(open, call, frame);
    count_call(counter_of(open), call, 1, 0, 0);
    return (struct hot_call){call, open, target->real};
}

INLINE word end(struct hot_call hot, word result)
{
    call_close(hot.open);
    return result;
}

INLINE word end_send(struct hot_call hot, word result, word count, word type, word peer)
{
    if ((int)result == 0 && (int)peer != mpi_abi.proc_null) {
        uint64_t bytes = (int)count > 0 ? (unsigned)count * handle_type_size(type) : 0;
        count_size(counter_of(hot.open), SIZES_MPI_P2P, bytes);
        count_call(counter_of(hot.open), hot.call, 0, bytes, 0);
    }
    return end(hot, result);
}

INLINE word status_or(word status, word *own)
{
    return status == mpi_abi.status_ignore ? (word)memset(own, 0, MPI_MAX_STATUS_BYTES) : status;
}

/* Defines the wrapper's beginning. Its body follows, and has `hot`. */
#define WRAPPER(name, seventh, may_be_hot, ...)                                                    \
    extern struct entry_point entry_MPI_##name;                                                    \
    INLINE word run_##name(struct hot_call hot, SIX, word g);                                      \
    EXPORT word MPI_##name(__VA_ARGS__);                                                           \
    word MPI_##name(__VA_ARGS__)                                                                   \
    {                                                                                              \
        const word *frame = WRAPPER_FRAME;                                                         \
        struct hot_call hot = {0};                                                                 \
        if (may_be_hot)                                                                            \
            hot = begin(CALL_MPI_##name, &entry_MPI_##name, frame);                                \
        if (hot.open)                                                                              \
            return run_##name(hot, a, b, c, d, e, f, seventh);                                     \
        const word arguments[] = {a, b, c, d, e, f, seventh};                                      \
        return mpi_dispatch_apart(&entry_MPI_##name, arguments, arguments + 6, frame);             \
    }                                                                                              \
    INLINE word run_##name(struct hot_call hot, SIX, __attribute__((unused)) word g)

WRAPPER(Send, 0, true, SIX)
{
    return end_send(hot, ((with_six *)hot.real)(a, b, c, d, e, f), b, c, d);
}

WRAPPER(Isend, g, true, SIX, word g)
{
    return end_send(hot, ((with_seven *)hot.real)(a, b, c, d, e, f, g), b, c, d);
}

WRAPPER(Recv, g, true, SIX, word g)
{
    word own_status[MPI_MAX_STATUS_BYTES / sizeof(word)];
    word status = status_or(g, own_status);
    word result = ((with_seven *)hot.real)(a, b, c, d, e, f, status);
    if ((int)result == 0)
        count_call(counter_of(hot.open), hot.call, 0, 0,
                   status_received_bytes((const void *)status, 0));
    return end(hot, result);
}

WRAPPER(Iprobe, 0, true, SIX)
{
    return end(hot, ((with_six *)hot.real)(a, b, c, d, e, f));
}

/* With threads, another could reuse a handle before it is looked up. */
INLINE bool can_poll(int count, word requests)
{
    return !mpi_abi.is_threaded && count > 0 && count <= REQUESTS_POLLED_MAX && requests;
}

WRAPPER(Test, 0, can_poll(1, a), SIX)
{
    word own_status[MPI_MAX_STATUS_BYTES / sizeof(word)];
    word status = status_or(c, own_status);
    word key = request_key(0, (const void *)a, 0);
    word result = ((with_six *)hot.real)(a, b, status, d, e, f);
    if ((int)result == 0 && *(const int *)b)
        mpi_finish_request(hot.open, requests_get(key), (const void *)status, 0);
    return end(hot, result);
}

WRAPPER(Testany, 0, can_poll((int)a, b), SIX)
{
    word own_status[MPI_MAX_STATUS_BYTES / sizeof(word)];
    word status = status_or(e, own_status);
    word keys[REQUESTS_POLLED_MAX];
    for (int i = 0; i < (int)a; i++)
        keys[i] = request_key(0, (const void *)b, i);
    word result = ((with_six *)hot.real)(a, b, c, d, status, f);
    if ((int)result == 0 && *(const int *)d && *(const unsigned *)c < (unsigned)a)
        mpi_finish_request(hot.open, requests_get(keys[*(const int *)c]), (const void *)status, 0);
    return end(hot, result);
}
