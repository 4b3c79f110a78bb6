#include "sampler/mpi/freed_handles.h"

#include <sched.h>

/* MPI may hold a lock of its own when a callback frees a handle, and the holder may need that. */
#define LONGEST_WAIT_NS SECOND

enum {
    REMEMBERED = 1024,
    HOLDER_BITS = 6
};

_Atomic uint64_t freed_handle_count;
THREAD_LOCAL uint64_t freed_handles_before_call;

/* A ring, indexed by the count. A holder announces itself and then reads the ring, while a thread
 * that frees writes to the ring and then looks for holders. So one of them sees the other. */
static _Atomic word freed[REMEMBERED];
static atomic_uint holders[1 << HOLDER_BITS];

static atomic_uint *holders_of(word handle)
{
    return &holders[hash_spread(handle) >> (64 - HOLDER_BITS)];
}

void freed_handles_add(word handle)
{
    if (!mpi_abi.is_threaded)
        return;
    atomic_store(&freed[atomic_fetch_add(&freed_handle_count, 1) % REMEMBERED], handle);
    if (!atomic_load(holders_of(handle)))
        return;
    int64_t deadline_ns = now_ns() + LONGEST_WAIT_NS;
    while (atomic_load(holders_of(handle)) && now_ns() < deadline_ns)
        sched_yield();
}

static bool may_have_been_freed(word handle)
{
    uint64_t first = freed_handles_before_call;
    uint64_t end = atomic_load(&freed_handle_count);
    for (uint64_t at = first; at < end && at - first < REMEMBERED; at++)
        if (atomic_load(&freed[at % REMEMBERED]) == handle)
            return true;
    return atomic_load(&freed_handle_count) - first > REMEMBERED;
}

bool handle_hold(word handle)
{
    if (!mpi_abi.is_threaded)
        return true;
    atomic_fetch_add(holders_of(handle), 1);
    /* Open MPI turns the Fortran handle of a freed object into 0. */
    if (handle && !may_have_been_freed(handle))
        return true;
    handle_release(handle);
    return false;
}

void handle_release(word handle)
{
    if (mpi_abi.is_threaded)
        atomic_fetch_sub(holders_of(handle), 1);
}
