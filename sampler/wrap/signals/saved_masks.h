/* sigsetjmp(), getcontext() and swapcontext() save the kernel's mask, in which our signal is not
 * blocked even if the program has blocked it. Their wrappers save what the program believes too. */
#ifndef SAMPLER_WRAP_SIGNALS_SAVED_MASKS_H
#define SAMPLER_WRAP_SIGNALS_SAVED_MASKS_H

#include <signal.h>

/* Call this just before the C library puts back a mask that one of those functions saved. */
void saved_mask_restore(const sigset_t *mask);

#endif
