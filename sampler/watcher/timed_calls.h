/* The exact time of the main thread's timed calls, and the stacks that it goes to. */
#ifndef SAMPLER_WATCHER_TIMED_CALLS_H
#define SAMPLER_WATCHER_TIMED_CALLS_H

#include "sampler/thread.h"
#include "sampler/watcher/payment.h"

/* Written by the main thread's wrappers as each timed call returns. */
extern _Atomic int64_t timed_call_ns[SPOOL_CALLS];
extern atomic_bool timed_call_has_stack[SPOOL_CALLS];
extern atomic_uint timed_calls_finished;

/* How many more calls of each function may be timed. A hot one uses up only its own. */
extern atomic_short timed_call_budget[SPOOL_CALLS];

/* Writes off all that was timed before `now`. */
void timed_calls_restart(struct thread *main_thread, int64_t now);

/* Shares each call's new time among its sightings, or adds one where the call was last seen.
 * Sets the round's `held_ns`. */
void timed_calls_price(struct thread *main_thread, int64_t now, struct round *round);

#endif
