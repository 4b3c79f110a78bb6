/* The Run dialog's program: one at a time, under `map --profile`. Any thread may call these. */
#ifndef REPORTS_SERVE_RUN_H
#define REPORTS_SERVE_RUN_H

#include <jansson.h>
#include <stdint.h>

#include "common/error.h"

/* `form` has the strings program, arguments, ranks, launcherFlags and directory. */
int run_start(json_t *form, struct error *error);

/* Returns at once. The run ends, and its profile is written. */
void run_stop(void);

/* {number, state, wasStopped, form, status, profile}; `state` is "none", "running" or "ended". */
json_t *run_describe(void);

/* The output from byte `*from` on. Only the latest is kept, so `*from` may move forward. The caller
 * frees it. */
char *run_output(uint64_t *from, size_t *size);

/* Stops the run, waits for it, and refuses another. */
void run_end(void);

#endif
