/* The node's energy meters: RAPL through powercap, and Cray's pm_counters. */
#ifndef SAMPLER_WATCHER_ENERGY_H
#define SAMPLER_WATCHER_ENERGY_H

#include <stdbool.h>
#include <stdint.h>

/* Sets their metrics, or the header's reason for their absence. The meters are slow, so between
 * the boundaries of a recording they are read only a few times a second. */
void energy_read(uint64_t *values, bool is_boundary);

#endif
