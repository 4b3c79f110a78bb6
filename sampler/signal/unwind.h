/* Walks a stack by cached rules. It takes no lock, allocates nothing, opens nothing and cannot
 * fault, and it works on another thread's stack as well as on our own. Signal-safe. */
#ifndef SAMPLER_SIGNAL_UNWIND_H
#define SAMPLER_SIGNAL_UNWIND_H

#include <ucontext.h>

#include "common/spool_format.h"
#include "sampler/signal/memory.h"

enum {
    STACK_MAX_DEPTH = SPOOL_STACK_FRAMES
};

/* Innermost first. All are return addresses, except the first of an interrupted stack. */
struct stack {
    unsigned depth;
    uintptr_t frames[STACK_MAX_DEPTH];
};

/* The registers of the next frame. 0 stands for a register whose value is not known. */
struct unwind_position {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t bp;
    uintptr_t bx;
    bool interrupted;          /* pc is where the thread stopped, not a return address */
    const mcontext_t *context; /* every register of the first frame, if there is one */
};

enum unwind_result {
    UNWIND_COMPLETE,
    UNWIND_TRUNCATED,
    UNWIND_UNKNOWN_CODE, /* truncated at an address outside the code map */
    UNWIND_NEEDS_BP      /* truncated for want of a frame pointer; `position` is that frame */
};

static inline struct unwind_position unwind_position_of(const mcontext_t *context)
{
    return (struct unwind_position){(uintptr_t)context->gregs[REG_RIP],
                                    (uintptr_t)context->gregs[REG_RSP],
                                    (uintptr_t)context->gregs[REG_RBP],
                                    (uintptr_t)context->gregs[REG_RBX],
                                    true,
                                    context};
}

/* Appends to `stack`. May change errno. */
enum unwind_result unwind(struct unwind_position *position, struct memory *memory,
                          struct stack *stack);

/* To be called once code has been unloaded. */
void unwind_forget_rules(void);

#endif
