/* The program's view of the sampler's signal: it sees the action, the mask and the signal stack
 * that it asked for, while the kernel keeps ours. */
#ifndef SAMPLER_WRAP_SIGNALS_SIGNALS_H
#define SAMPLER_WRAP_SIGNALS_SIGNALS_H

#include <stdbool.h>

bool signals_install_handler(void);

/* Really blocks the signal in this thread, or unblocks it. Returns whether it was blocked. */
bool signals_set_blocked(bool blocked);

#endif
