/* What the watcher learns by reading machine code. */
#ifndef SAMPLER_ARCH_CODE_H
#define SAMPLER_ARCH_CODE_H

#include "sampler/signal/unwind.h"

/* What the usual prologue puts below the frame pointer; 0 if it is not the usual one. */
uintptr_t code_fixed_frame_bytes(struct memory *code, uintptr_t function);

/* Whether `address` follows a call that can have led to `function`. */
bool code_can_return_to(struct memory *code, uintptr_t address, uintptr_t function);

/* `address` is the call's last byte. */
bool code_calls_through_register(struct memory *code, uintptr_t address);

/* After UNWIND_NEEDS_RETURN, moves `position` to the nearest caller that can be proved, and appends
 * a frame of unknown code if that passes over one. `routine` is where the thread began, or 0. */
bool code_find_caller(struct unwind_position *position, struct memory *memory, uintptr_t routine,
                      struct stack *stack);

#endif
