/* Counts the point-to-point messages that this process sends, by their destination. */
#ifndef SAMPLER_MPI_DESTINATIONS_H
#define SAMPLER_MPI_DESTINATIONS_H

#include <stdbool.h>

#include "common/format/spool_traffic.h"

/* For the watcher, as the window starts afresh: counting begins from zero in `traffic`, which must
 * have its storage. `is_threaded` says whether several threads may be in MPI at once. */
void destinations_restart(struct spool_traffic *traffic, uint32_t world_rank, uint32_t world_size,
                          bool is_threaded);

/* `peer` is a world rank, or PEER_UNKNOWN for a message that gets a note instead of a count. Any
 * other number stands for a process outside the world. Call it only while the thread's other counts
 * are kept. */
void destinations_count(int peer, uint64_t bytes);

#endif
