/* Divides one thread's wall time among its stacks, so that every nanosecond is charged once.
 *
 * Clocks give the amounts: the thread's CPU time and its waits for a CPU are running time, and the
 * rest is blocked time. Timed calls bring their own amount. Samples, and looks from outside, only
 * say where each amount goes; until one does, it stays in the ledger as credit. */
#ifndef SAMPLER_WATCHER_LEDGER_H
#define SAMPLER_WATCHER_LEDGER_H

#include <stdbool.h>
#include <stdint.h>

struct thread;

struct place {
    uint32_t node; /* 0: nowhere */
    uint16_t call;
    uint8_t activity;
    bool is_timed;
};

struct ledger {
    bool is_open;

    /* The clocks, as last read. */
    int64_t wall_ns;
    int64_t cpu_ns;
    int64_t queued_ns;

    /* Credit. A kernel counter that lags can make one negative for a while. */
    int64_t running_ns;
    int64_t blocked_ns;

    int64_t unsampled_cpu_ns; /* CPU time that no sample has stood for yet */
    int64_t unclaimed_since;  /* when blocked time was last placed */
    int64_t position_ns;      /* where in the window the next charge begins */
    struct place waiting_at;
    struct place ran_at;
};

/* Starts a new window at `now`, in which no ledger is open yet. */
void ledgers_restart(int64_t now);

/* Charges what can be placed; with `everything`, also the credit. True if the thread is moving
 * between waits that only frequent looks can tell apart. */
bool ledger_settle(struct thread *thread, int64_t now, bool everything);

/* Outside the window: empties the ring, and only notes where the main thread is. */
void ledger_follow(struct thread *thread);

#endif
