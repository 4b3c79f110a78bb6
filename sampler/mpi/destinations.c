#include "sampler/mpi/destinations.h"

#include "sampler/mpi/world_rank.h"
#include "sampler/process/process.h"
#include "sampler/wrap/call.h"

enum {
    MOST_PROBES = 16,
    SCATTER = 397 /* keeps ranks that are a power of two apart, as in a grid, from colliding */
};

static PER_PROCESS struct spool_traffic *_Atomic table;
static bool is_shared;

void destinations_restart(struct spool_traffic *traffic, uint32_t world_rank, uint32_t world_size,
                          bool is_threaded)
{
    if (traffic->world_size)
        memset(traffic, 0, sizeof *traffic);
    is_shared = is_threaded;
    traffic->world_rank = world_rank;
    SPOOL_PUBLISH(traffic->world_size, world_size);
    STORE(table, traffic);
}

static uint32_t home_of(uint32_t rank)
{
    return rank + rank / SPOOL_DESTINATIONS * SCATTER;
}

__attribute__((noinline)) static struct message_counts *counts_for(struct spool_traffic *traffic,
                                                                   uint32_t rank)
{
    if (rank >= traffic->world_size)
        return &traffic->outside;
    uint32_t home = home_of(rank);
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        struct spool_destination *entry =
            &traffic->destinations[(home + probe * probe * SCATTER) % SPOOL_DESTINATIONS];
        uint32_t owner = __atomic_load_n(&entry->rank_plus_1, __ATOMIC_RELAXED);
        if (!owner && __atomic_compare_exchange_n(&entry->rank_plus_1, &owner, rank + 1, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            owner = rank + 1;
        if (owner == rank + 1)
            return &entry->sent;
    }
    return &traffic->blocks[rank >> spool_block_shift(traffic->world_size)];
}

void destinations_count(int peer, uint64_t bytes)
{
    struct spool_traffic *traffic = LOAD(table);
    if (!traffic)
        return;
    uint32_t rank = (uint32_t)peer;
    struct spool_destination *home = &traffic->destinations[home_of(rank) % SPOOL_DESTINATIONS];
    bool is_at_home =
        peer >= 0 && __atomic_load_n(&home->rank_plus_1, __ATOMIC_RELAXED) == rank + 1;
    if (__builtin_expect(!is_at_home, false) && peer == PEER_UNKNOWN) {
        process_set_flag(SPOOL_BYTES_MISSED);
        return;
    }
    struct message_counts *counts =
        __builtin_expect(is_at_home, true) ? &home->sent : counts_for(traffic, rank);
    struct counter counter = {.is_shared = is_shared};
    counter_add(counter, &counts->messages, 1);
    counter_add(counter, &counts->bytes, bytes);
}
