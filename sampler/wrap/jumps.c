/* The ways to leave a wrapped call without returning: a long jump, as from a timeout's signal
 * handler; an exception, as from an MPI error handler; and the cancellation of a thread. */
#include <setjmp.h>
#include <unwind.h>

#include "sampler/wrap/call.h"
#include "sampler/wrap/real.h"
#include "sampler/wrap/shield.h"
#include "sampler/wrap/signals/saved_masks.h"

typedef void jump_function(void *buffer, int value);

static void abandon_open_call(void)
{
    struct open_call *open = own_open_call();
    shield_abandon();
    if (self.thread)
        STORE(self.thread->recording, false);
    if (open_call_is_live(self.thread, open, (word)__builtin_frame_address(0)))
        call_leave(open);
}

/* The personality routine of every wrapper: the program's unwinder calls it for a wrapper's frame,
 * once while it seeks a handler and again as it discards the frame. It calls nothing in the
 * unwinder, so the sampler needs no C++ runtime. */
__attribute__((visibility("hidden"))) _Unwind_Reason_Code call_unwinds(int version,
                                                                       _Unwind_Action actions);
__attribute__((used)) _Unwind_Reason_Code call_unwinds(int version, _Unwind_Action actions)
{
    (void)version;
    if (actions & _UA_CLEANUP_PHASE)
        abandon_open_call();
    return _URC_CONTINUE_UNWIND;
}

static void jump(enum real_function function, struct __jmp_buf_tag *buffer, int value)
{
    abandon_open_call();
    if (buffer->__mask_was_saved)
        saved_mask_restore(&buffer->__saved_mask);
    /* The checked jump would ask the kernel whether this is a signal stack, and abort. */
    if (thread_is_on_hidden_signal_stack((word)__builtin_frame_address(0)))
        function = REAL_siglongjmp;
    ((jump_function *)real_function(function))(buffer, value);
}

#define JUMP(symbol)                                                                               \
    EXPORT void wrap_##symbol(void *buffer, int value) __asm__(#symbol);                           \
    void wrap_##symbol(void *buffer, int value)                                                    \
    {                                                                                              \
        jump(REAL_##symbol, buffer, value);                                                        \
    }

JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)
