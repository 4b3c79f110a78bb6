/* The main thread's hardware counters, in user space only, where perf_event_open allows. */
#ifndef SAMPLER_WATCHER_COUNTERS_H
#define SAMPLER_WATCHER_COUNTERS_H

#include <stdint.h>

void counters_forget_files(void);

/* Sets their metrics, or the header's reason for their absence. */
void counters_read(uint64_t *values);

#endif
