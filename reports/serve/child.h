/* The one way that the server starts a process. There is no shell. */
#ifndef REPORTS_SERVE_CHILD_H
#define REPORTS_SERVE_CHILD_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/error.h"

/* `streams` become its standard input, output and error; -1 is /dev/null. A child that is `apart`
 * leads a session of its own, so Ctrl-C misses it, and it cannot ask for a password. */
pid_t child_start(const char *const *words, const int streams[3], bool apart, struct error *error);

/* Its wait status. */
int child_wait(pid_t child);

#endif
