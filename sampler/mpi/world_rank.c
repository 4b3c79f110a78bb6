#include "sampler/mpi/world_rank.h"

#include <errno.h>
#include <sched.h>

#include "sampler/mpi/freed_handles.h"
#include "sampler/process/own_memory.h"

enum {
    TABLE_BITS = 9,
    TABLE_SIZE = 1 << TABLE_BITS,
    MOST_COMMUNICATORS = TABLE_SIZE * 3 / 4,
    LEAST_ANSWER_SLOTS = 4096,
    ANSWER_SLOTS_PER_RANK = 8,
    WORLD_REFERENCE = 1 /* no other reference is below TABLE_SIZE, except 0 for none */
};

struct communicator {
    word handle;
    uint32_t reference; /* its index in the table, beneath a serial number; 0 once it is freed */
    uint32_t size;
};

struct answer {
    uint32_t reference; /* 0 in a free slot */
    int rank;
    int world_rank;
};

/* Two tables with open addressing, each emptied when it is full. The first holds only communicators
 * that MPI has accepted. MPI is never called under the lock, because MPI may hold a lock of its own
 * when a callback reaches us. */
static struct communicator table[TABLE_SIZE];
static unsigned communicator_count;
static uint32_t last_serial;
static struct answer *answers;
static size_t answer_slots;
static size_t answer_count;
static atomic_bool is_locked;

static void lock(void)
{
    while (mpi_abi.is_threaded && atomic_exchange(&is_locked, true))
        sched_yield();
}

static void unlock(void)
{
    STORE(is_locked, false);
}

static struct communicator *find(word handle)
{
    size_t at = hash_spread(handle) >> (64 - TABLE_BITS);
    while (table[at].handle && table[at].handle != handle)
        at = (at + 1) % TABLE_SIZE;
    return &table[at];
}

static void empty_table(void)
{
    if (communicator_count)
        memset(table, 0, sizeof table);
    communicator_count = 0;
}

static void empty_answers(void)
{
    if (answer_count)
        memset(answers, 0, answer_slots * sizeof *answers);
    answer_count = 0;
}

static struct answer *find_answer(uint32_t reference, int rank)
{
    uint64_t hash = hash_spread((uint64_t)reference << 32 | (uint32_t)rank);
    size_t at = (hash >> 32) * answer_slots >> 32;
    while (answers[at].reference &&
           (answers[at].reference != reference || answers[at].rank != rank))
        at = at + 1 < answer_slots ? at + 1 : 0;
    return &answers[at];
}

static void remember(struct answer answer)
{
    if (!answer_slots) {
        int saved_errno = errno;
        answer_slots =
            (size_t)larger(LEAST_ANSWER_SLOTS, (int64_t)ANSWER_SLOTS_PER_RANK * mpi_abi.world_size);
        answers = own_memory_map(answer_slots * sizeof *answers, -1);
        errno = saved_errno;
    }
    if (!answers)
        return;
    if (answer_count >= answer_slots * 3 / 4)
        empty_answers();
    *find_answer(answer.reference, answer.rank) = answer;
    answer_count++;
}

/* Returns the reference of the new entry. */
static uint32_t add(word handle, uint32_t size)
{
    if (communicator_count == MOST_COMMUNICATORS)
        empty_table();
    struct communicator *entry = find(handle);
    if (entry->reference)
        return entry->reference; /* another thread came first */
    communicator_count += !entry->handle;
    last_serial = last_serial % (UINT32_MAX >> TABLE_BITS) + 1;
    if (last_serial == 1)
        empty_answers(); /* references repeat from here on */
    *entry = (struct communicator){handle, last_serial << TABLE_BITS | (entry - table), size};
    return entry->reference;
}

uint32_t world_rank_reference_before_call(word communicator)
{
    communicator &= mpi_abi.handle_mask;
    if (!mpi_abi.world_size)
        return 0;
    if (communicator == mpi_abi.world)
        return WORLD_REFERENCE;
    lock();
    uint32_t reference = find(communicator)->reference;
    unlock();
    return reference;
}

uint32_t world_rank_reference(word communicator)
{
    uint32_t reference = world_rank_reference_before_call(communicator);
    if (reference || !mpi_abi.world_size)
        return reference;
    communicator &= mpi_abi.handle_mask;
    uint32_t size = (uint32_t)handle_peers(communicator).destinations;
    lock();
    reference = add(communicator, size);
    unlock();
    return reference;
}

int world_rank_check_and_look_up(word communicator, int rank)
{
    if (rank < 0)
        return rank == mpi_abi.proc_null ? PEER_NONE : PEER_ANY;
    if (!mpi_abi.world_size || communicator == mpi_abi.world)
        return PEER_OUTSIDE;
    lock();
    struct communicator entry = *find(communicator);
    struct answer answer = answers ? *find_answer(entry.reference, rank) : (struct answer){0};
    unlock();
    if (answer.reference)
        return answer.world_rank;
    if (!entry.reference)
        return PEER_UNKNOWN;
    if ((unsigned)rank >= entry.size)
        return PEER_OUTSIDE;

    int world_rank = handle_world_rank(communicator, rank);
    answer = (struct answer){entry.reference, rank, world_rank < 0 ? PEER_OUTSIDE : world_rank};
    lock();
    remember(answer);
    unlock();
    return answer.world_rank;
}

int world_rank_look_up(word communicator, int rank)
{
    if (rank < 0)
        return world_rank_check_and_look_up(communicator, rank);
    if (!handle_hold(communicator))
        return PEER_UNKNOWN;
    int answer;
    /* Another thread may empty the table in between. */
    while ((answer = world_rank_check_and_look_up(communicator, rank)) == PEER_UNKNOWN)
        world_rank_reference(communicator);
    handle_release(communicator);
    return answer;
}

void world_rank_forget(word communicator)
{
    lock();
    find(communicator)->reference = 0;
    unlock();
}

void world_rank_forget_all(void)
{
    lock();
    empty_table();
    unlock();
}
