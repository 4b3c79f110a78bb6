/* The sampler's own thread, and the only writer of the spool's stacks and timeline. It has a
 * private table of descriptors, so the program can neither see nor close its files. It blocks
 * every signal, and never calls the allocator. */
#ifndef SAMPLER_WATCHER_WATCHER_H
#define SAMPLER_WATCHER_WATCHER_H

#include "common/error.h"

/* Starts it, and waits until the spool exists in `directory`. */
int watcher_start(const char *directory, struct error *error);

/* After watcher_stop() returns, the kernel no longer counts the thread. */
void watcher_stop(void);
void watcher_resume(void);

enum watcher_request {
    WATCHER_CATCH_UP = 0,
    WATCHER_SETTLE = 1 << 0,         /* charge everything so far: the process may end now */
    WATCHER_RESTART_WINDOW = 1 << 1, /* drop what was recorded, and start again */
    WATCHER_CLOSE_WINDOW = 1 << 2,   /* settle, and record no more */
    WATCHER_REMOVE_IF_BRIEF = 1 << 3,
    WATCHER_STOP = 1 << 4,
    WATCHER_PAUSE = 1 << 5, /* this and the next are the program's own requests */
    WATCHER_RESUME = 1 << 6
};

/* Waits, for a bounded time, until a round has carried out `requests`. Signal-safe; keeps errno. */
void watcher_ask(unsigned requests);

#endif
