/* The C bindings of the calls that set a job's latency or are made by the
 * million. When the main thread makes one too often for it to be timed, it bypasses the general
 * dispatch on a short path that counts the same things. Keep that path minimal: each extra
 * instruction lets a polling loop overlap fewer of its cache misses. */
#include "common/array.h"
#include "sampler/mpi/awaited.h"
#include "sampler/mpi/destinations.h"
#include "sampler/mpi/freed_handles.h"

#define PARAMETERS_2 word a, word b
#define PARAMETERS_3 PARAMETERS_2, word c
#define PARAMETERS_4 PARAMETERS_3, word d
#define PARAMETERS_5 PARAMETERS_4, word e
#define PARAMETERS_6 PARAMETERS_5, word f
#define PARAMETERS_7 PARAMETERS_6, word g
#define ARGUMENTS_2 a, b
#define ARGUMENTS_3 ARGUMENTS_2, c
#define ARGUMENTS_4 ARGUMENTS_3, d
#define ARGUMENTS_5 ARGUMENTS_4, e
#define ARGUMENTS_6 ARGUMENTS_5, f
#define ARGUMENTS_7 ARGUMENTS_6, g

enum {
    SHORT_REQUESTS_MAX = 16,
    STATUS_WORDS = MPI_MAX_STATUS_BYTES / sizeof(word)
};

struct short_path {
    void *real; /* NULL until the path may be used. Only the main thread sets and uses it. */
    struct entry_point *_Atomic entry;
};

/* Opens and counts the call, if it can take the short path. Outside the window, as after
 * MPI_Finalize, no thread has counts of its own. */
INLINE bool begin(enum call call, const word *frame)
{
    struct open_call *open = self.thread ? &self.thread->open_call : NULL;
    struct spool_counts *counts = open ? LOAD(open->counts) : NULL;
    if (__builtin_expect(!counts || LOAD(open->caller_sp) || LOAD(timed_call_budget[call]) > 0,
                         false))
        return false;
    counts->call[call].calls++;
    call_open(open, call, frame);
    return true;
}

INLINE struct open_call *opened(void)
{
    return &self.thread->open_call;
}

INLINE struct counter own_counter(void)
{
    return (struct counter){LOAD(opened()->counts), false};
}

INLINE bool succeeded(word result)
{
    return __builtin_expect((int)result == 0, true);
}

INLINE word end(word result)
{
    call_close(opened());
    return result;
}

/* Dispatches the call, and prepares the short path for the next. Under MPI_THREAD_MULTIPLE, waits
 * and tests get none, because another thread could reuse a handle before it is looked up. */
__attribute__((noinline)) static word take_long_path(struct short_path *path, const word *arguments,
                                                     const word *frame)
{
    struct entry_point *entry = LOAD(path->entry);
    bool completes = entry->name.call >= CALL_MPI_Wait && entry->name.call <= CALL_MPI_Testsome;
    if (LOAD(own_open_call()->counts) && mpi_abi_understands(LOAD(entry->mpi), 0) &&
        !(completes && mpi_abi.is_threaded))
        path->real = LOAD(entry->real);
    return mpi_dispatch_split(entry, arguments, arguments + 6, frame);
}

/* Defines the wrapper. The body that follows the macro is its short path, given `real`. */
#define WRAPPER(name, count, may_be_short)                                                         \
    static struct short_path path_##name;                                                          \
    INLINE word run_##name(word (*real)(PARAMETERS_##count), PARAMETERS_##count);                  \
    static word wrap_##name(PARAMETERS_##count)                                                    \
    {                                                                                              \
        const word *frame = WRAPPER_FRAME;                                                         \
        word (*real)(PARAMETERS_##count) = path_##name.real;                                       \
        if (__builtin_expect(may_be_short, true) && __builtin_expect(real != NULL, true) &&        \
            begin(CALL_MPI_##name, frame))                                                         \
            return run_##name(real, ARGUMENTS_##count);                                            \
        return take_long_path(&path_##name, (word[7]){ARGUMENTS_##count}, frame);                  \
    }                                                                                              \
    INLINE word run_##name(word (*real)(PARAMETERS_##count), PARAMETERS_##count)

/* The handle of a derived datatype may be freed and used again, so only a predefined one is kept.
 */
static struct {
    word handle;
    uint64_t size;
} last_type;

__attribute__((noinline)) static uint64_t learn_type_size(word type)
{
    uint64_t size = handle_type_size(type);
    if (handle_type_is_predefined(type)) {
        last_type.handle = type;
        last_type.size = size;
    }
    return size;
}

INLINE void count_send(enum call call, word count, word type, int peer)
{
    struct counter counter = own_counter();
    if (__builtin_expect(peer == PEER_NONE || !counter.counts, false))
        return;
    uint64_t bytes = 0;
    if (__builtin_expect((int)count > 0, true))
        bytes = (unsigned)count * (__builtin_expect(type == last_type.handle, true)
                                       ? last_type.size
                                       : learn_type_size(type));
    count_size(counter, SIZES_MPI_P2P, bytes);
    count_call(counter, call, 0, bytes, 0);
    destinations_count(peer, bytes);
}

INLINE int peer_after_success(int peer_before, word communicator, word rank)
{
    return __builtin_expect(peer_before == PEER_UNKNOWN, false)
               ? world_rank_of(communicator, (int)rank)
               : peer_before;
}

WRAPPER(Send, 6, true)
{
    freed_handles_begin_call();
    int peer = world_rank_before_call(f, (int)d);
    awaited_note_rank(CALL_MPI_Send, peer);
    word result = real(a, b, c, d, e, f);
    if (succeeded(result))
        count_send(CALL_MPI_Send, b, c, peer_after_success(peer, f, d));
    return end(result);
}

WRAPPER(Isend, 7, true)
{
    freed_handles_begin_call();
    word result = real(a, b, c, d, e, f, g);
    if (succeeded(result)) {
        int peer = world_rank_of(f, (int)d);
        requests_put_send(request_key(0, (const void *)g, 0), CALL_MPI_Isend, peer);
        count_send(CALL_MPI_Isend, b, c, peer);
    }
    return end(result);
}

INLINE word status_or(word status, word *own)
{
    return status == mpi_abi.status_ignore ? (word)own : status;
}

WRAPPER(Recv, 7, true)
{
    freed_handles_begin_call();
    word own_status[STATUS_WORDS] = {0};
    word status = status_or(g, own_status);
    int peer = world_rank_before_call(f, (int)d);
    awaited_note_rank(CALL_MPI_Recv, peer);
    word result = real(a, b, c, d, e, f, status);
    if (succeeded(result)) {
        peer_after_success(peer, f, d); /* for the next call */
        count_call(own_counter(), CALL_MPI_Recv, 0, 0,
                   status_received_bytes((const void *)status, 0, false));
    }
    return end(result);
}

WRAPPER(Irecv, 7, true)
{
    freed_handles_begin_call();
    word result = real(a, b, c, d, e, f, g);
    if (succeeded(result))
        requests_put_receive(request_key(0, (const void *)g, 0), CALL_MPI_Irecv,
                             world_rank_of(f, (int)d));
    return end(result);
}

WRAPPER(Iprobe, 5, true)
{
    return end(real(a, b, c, d, e));
}

WRAPPER(Improbe, 6, true)
{
    return end(real(a, b, c, d, e, f));
}

/* Counts what a finished request received, by its element of `statuses`. */
__attribute__((noinline)) static void finish(word key, word statuses, int element)
{
    enum call receiver = requests_finish(key);
    if (receiver != (enum call)CALL_NONE)
        mpi_count_received(opened(), receiver, (const void *)statuses, element);
}

WRAPPER(Wait, 2, a != 0)
{
    word own_status[STATUS_WORDS];
    word status = status_or(b, own_status);
    word key = request_key(0, (const void *)a, 0);
    awaited_note_requests(CALL_MPI_Wait, 0, (const void *)a, 1);
    word result = real(a, status);
    if (succeeded(result))
        finish(key, status, 0);
    return end(result);
}

/* What a poll of one request needs only if it finds it finished. Being volatile keeps it in memory,
 * since registers would have to be saved and restored around every poll. */
struct poll {
    const int *volatile flag;
    const int *volatile index; /* only in MPI_Testany */
    volatile word status;
    volatile word key;
    word own_status[STATUS_WORDS];
};

/* Returns the status to pass on. */
INLINE word begin_poll(struct poll *poll, word handle, word flag, word status)
{
    poll->flag = (const int *)flag;
    if (__builtin_expect(mpi_abi.handle_bytes == sizeof(word), true))
        poll->key = *(const word *)handle;
    else
        poll->key = request_key(0, (const void *)handle, 0);
    return poll->status = status_or(status, poll->own_status);
}

INLINE word end_poll(word result, const struct poll *poll, bool has_index)
{
    if (!succeeded(result))
        return end(result);
    if (__builtin_expect(*poll->flag, false) && (!has_index || *poll->index == 0))
        finish(poll->key, poll->status, 0);
    return end(0);
}

WRAPPER(Test, 3, a != 0)
{
    struct poll poll;
    return end_poll(real(a, b, begin_poll(&poll, a, b, c)), &poll, false);
}

/* The same for a call that takes an array of requests. */
struct batch {
    const int *volatile flag; /* or the number that finished */
    const int *volatile indices;
    volatile word statuses;
    volatile int count;
    word handles[SHORT_REQUESTS_MAX]; /* the call overwrites those that it finishes */
    word own_statuses[SHORT_REQUESTS_MAX * STATUS_WORDS];
};

INLINE bool is_short_batch(word count, word handles)
{
    return __builtin_expect((unsigned)count - 1 < SHORT_REQUESTS_MAX, true) &&
           __builtin_expect(handles != 0, true);
}

/* Returns the statuses to pass on. In C, every MPI ignores one status and many by the same value.
 * Reading the handles as volatile keeps the compiler from calling memcpy(). */
INLINE word begin_batch(struct batch *batch, word count, word handles, word statuses)
{
    unsigned left = (unsigned)count;
    batch->count = (int)count;
    if (__builtin_expect(mpi_abi.handle_bytes == sizeof(word), true))
        while (left--)
            batch->handles[left] = ((const volatile word *)handles)[left];
    else
        while (left--)
            memcpy((char *)batch->handles + left * sizeof(int),
                   &(int){((const volatile int *)handles)[left]}, sizeof(int));
    return batch->statuses = status_or(statuses, batch->own_statuses);
}

/* Without `indices`, the first `count` requests have finished. */
__attribute__((noinline)) static word end_batch(const struct batch *batch, const int *indices,
                                                int count)
{
    for (int i = 0; i < count; i++) {
        int index = indices ? indices[i] : i;
        if (index >= 0 && index < batch->count)
            finish(request_key(0, batch->handles, index), batch->statuses, i);
    }
    return end(0);
}

WRAPPER(Waitall, 3, is_short_batch(a, b))
{
    struct batch batch;
    awaited_note_requests(CALL_MPI_Waitall, 0, (const void *)b, (int)a);
    word result = real(a, b, begin_batch(&batch, a, b, c));
    return succeeded(result) ? end_batch(&batch, NULL, batch.count) : end(result);
}

WRAPPER(Testany, 5, is_short_batch(a, b))
{
    if (__builtin_expect((int)a == 1, true)) {
        struct poll poll;
        poll.index = (const int *)c;
        return end_poll(real(a, b, c, d, begin_poll(&poll, b, d, e)), &poll, true);
    }
    struct batch batch;
    batch.indices = (const int *)c;
    batch.flag = (const int *)d;
    word result = real(a, b, c, d, begin_batch(&batch, a, b, e));
    return succeeded(result) && *batch.flag ? end_batch(&batch, batch.indices, 1) : end(result);
}

WRAPPER(Testall, 4, is_short_batch(a, b))
{
    struct batch batch;
    batch.flag = (const int *)c;
    word result = real(a, b, c, begin_batch(&batch, a, b, d));
    return succeeded(result) && *batch.flag ? end_batch(&batch, NULL, batch.count) : end(result);
}

WRAPPER(Testsome, 5, is_short_batch(a, b))
{
    struct batch batch;
    batch.flag = (const int *)c;
    batch.indices = (const int *)d;
    word result = real(a, b, c, d, begin_batch(&batch, a, b, e));
    return succeeded(result) && *batch.flag > 0 ? end_batch(&batch, batch.indices, *batch.flag)
                                                : end(result);
}

void *hot_call_claim(struct entry_point *entry)
{
#define ROW(name)                                                                                  \
    {                                                                                              \
        CALL_MPI_##name, &path_##name, wrap_##name                                                 \
    }
    static const struct {
        enum call call;
        struct short_path *path;
        void *wrapper;
    } rows[] = {ROW(Send), ROW(Isend),   ROW(Recv), ROW(Irecv),   ROW(Iprobe),  ROW(Improbe),
                ROW(Wait), ROW(Waitall), ROW(Test), ROW(Testany), ROW(Testall), ROW(Testsome)};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct entry_point *none = NULL;
        if (rows[i].call == entry->name.call && entry->name.binding == 0 &&
            atomic_compare_exchange_strong(&rows[i].path->entry, &none, entry))
            return rows[i].wrapper;
    }
    return NULL;
}
