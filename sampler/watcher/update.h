/* An update is the work that the watcher does each time it wakes. A process without a watcher does
 * it itself, so it must not allocate or take a lock. */
#ifndef SAMPLER_WATCHER_UPDATE_H
#define SAMPLER_WATCHER_UPDATE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/error.h"

/* Sets up the spool, and opens the first window. */
int update_init(const char *directory, struct error *error);

/* The same for a forked child. It takes no lock, so it can run in the signal handler. */
bool update_init_in_child(pid_t parent, int64_t forked_ns);

/* Empties the threads' rings into the spool, and carries out a set of `enum watcher_request`.
 * Refresh the modules first. Returns true if the next update should come soon. */
bool update_run(unsigned requests);

/* Returns `longest_ns`, or less in a young process that has a file. A kill loses the time since the
 * last update, which must be a small part of a short process. */
int64_t update_spacing_ns(int64_t longest_ns);

#endif
