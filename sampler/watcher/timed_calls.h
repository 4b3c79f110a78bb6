/* The exact time of the main thread's timed calls, and the stacks that it goes to. */
#ifndef SAMPLER_WATCHER_TIMED_CALLS_H
#define SAMPLER_WATCHER_TIMED_CALLS_H

#include "sampler/thread.h"

/* Somewhere that a thread was seen during one round. */
struct sighting {
    struct place place;
    int64_t weight; /* among its like */
    int64_t ns;     /* what it is charged */
};

enum {
    SIGHTINGS_MAX = RING_WORDS / SAMPLE_WORDS + SPOOL_CALLS + 2
};

struct sightings {
    unsigned count;
    struct sighting at[SIGHTINGS_MAX];
};

/* Written by the main thread's wrappers as each timed call returns. */
extern _Atomic int64_t timed_call_ns[SPOOL_CALLS];
extern atomic_bool timed_call_has_stack[SPOOL_CALLS];
extern atomic_uint timed_calls_finished;

/* Writes off all that was timed before `now`. */
void timed_calls_restart(struct thread *main_thread, int64_t now);

/* Shares each call's new time among its sightings, or adds one where the call was last seen.
 * Returns the sum. `*held_ns` is the time of calls that have no stack yet. */
int64_t timed_calls_price(struct thread *main_thread, int64_t now, struct sightings *sightings,
                          int64_t *held_ns);

#endif
