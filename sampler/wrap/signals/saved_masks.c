#include "sampler/wrap/signals/saved_masks.h"

#include <setjmp.h>
#include <ucontext.h>

#include "common/array.h"
#include "sampler/process/thread.h"
#include "sampler/wrap/real.h"

#include ARCH_SIGNAL_FRAME

/* One of these goes in the mask's last word, which neither the kernel nor the C library uses. */
#define SAVED_BLOCKED UINT64_C(0x6d61702d626c6f63)
#define SAVED_UNBLOCKED UINT64_C(0x6d61702d6f70656e)
#define LAST_WORD(mask) ((mask)->__val[COUNT_OF((mask)->__val) - 1])

static void save(sigset_t *mask)
{
    LAST_WORD(mask) = self.blocks_signal ? SAVED_BLOCKED : SAVED_UNBLOCKED;
}

void saved_mask_restore(const sigset_t *mask)
{
    if (LAST_WORD(mask) == SAVED_BLOCKED || LAST_WORD(mask) == SAVED_UNBLOCKED)
        self.blocks_signal = LAST_WORD(mask) == SAVED_BLOCKED;
}

/* These functions save their caller's frame, so a wrapper must leave none of its own. The body that
 * follows the macro runs first, and returns the real function. */
#define BEFORE(name, ...)                                                                          \
    __asm__(EXPORTED_ASSEMBLY_FUNCTION(#name, PREPARE_AND_JUMP_CODE("before_" #name)));            \
    void *before_##name(__VA_ARGS__);                                                              \
    __attribute__((used)) void *before_##name(__VA_ARGS__)

/* Without `saves_mask`, the buffer may be too short to hold a mask. */
BEFORE(__sigsetjmp, struct __jmp_buf_tag *buffer, int saves_mask)
{
    if (saves_mask)
        save(&buffer->__saved_mask);
    return real_function(REAL___sigsetjmp);
}

BEFORE(getcontext, ucontext_t *context)
{
    save(&context->uc_sigmask);
    return real_function(REAL_getcontext);
}

BEFORE(swapcontext, ucontext_t *left, const ucontext_t *entered)
{
    save(&left->uc_sigmask);
    saved_mask_restore(&entered->uc_sigmask);
    return real_function(REAL_swapcontext);
}

BEFORE(setcontext, const ucontext_t *context)
{
    saved_mask_restore(&context->uc_sigmask);
    return real_function(REAL_setcontext);
}
