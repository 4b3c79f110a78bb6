/* The kernel shows a blocked thread's stack pointer but not its frame pointer, which code built
 * with -O0, frame pointers or alloca needs. This finds it again, for x86-64. */
#ifndef SAMPLER_WATCHER_FRAME_POINTER_H
#define SAMPLER_WATCHER_FRAME_POINTER_H

#include "sampler/signal/unwind.h"

/* For the frame at `position`; 0 if it cannot be found. */
uintptr_t frame_pointer_guess(const struct unwind_position *position, struct memory *stack);

#endif
