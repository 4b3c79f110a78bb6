/* Asking other programs and hosts, for `map --check`. Neither waits longer than a few seconds. */
#ifndef CLI_PROBE_H
#define CLI_PROBE_H

#include <stddef.h>

#include "common/error.h"

/* Runs a command, and keeps the start of its stdout and stderr in `output`. Returns its wait
 * status, or -1. */
int probe_command(const char *const *command, char *output, size_t size);

/* Connects to the host and port of an http or https URL, and sends nothing. */
int probe_address(const char *url, struct error *error);

#endif
