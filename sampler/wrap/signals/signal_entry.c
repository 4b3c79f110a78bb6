#include "sampler/wrap/signals/signal_entry.h"

#include <errno.h>

#include "sampler/signal/handler.h"
#include "sampler/wrap/real.h"

#include ARCH_SIGNAL_FRAME

static bool has_begun;
static _Atomic uint64_t set_early; /* a bit for each SA_ONSTACK handler from before then */
static _Atomic sighandler_t handlers[NSIG];
static bool takes_info[NSIG];
static _Atomic uint64_t masks[NSIG];
static atomic_bool blocks_itself[NSIG];
static atomic_bool blocks_all[NSIG]; /* the kernel has a full mask in place of the program's */
static bool is_in_sandbox;

THREAD_LOCAL struct masked_wait masked_wait;

enum {
    WAIT_FRAMES_BYTES = 1024, /* from a wrapper's frame down to its system call */
    /* A smaller signal stack may hold its handler, but not also the wrappers that it calls. */
    ROOMY_STACK_BYTES = 32 << 10
};

static uint64_t bit_of(int number)
{
    return UINT64_C(1) << (number - 1);
}

static uint64_t bits_of(const sigset_t *set)
{
    uint64_t bits;
    memcpy(&bits, set, sizeof bits);
    return bits;
}

/* A jump out of a handler leaves `masked_wait` set, so check that this is still that call. */
static uint64_t mask_at_arrival(const ucontext_t *context)
{
    const sigset_t *mask = masked_wait.mask;
    if (!mask || signal_frame_result(context) != -EINTR ||
        masked_wait.frame - unwind_position_of(&context->uc_mcontext).sp > WAIT_FRAMES_BYTES)
        return bits_of(&context->uc_sigmask);
    MASKED_WAIT_END();
    return bits_of(mask);
}

/* Sets the mask that the kernel would have given the handler. */
__attribute__((noinline)) static void set_handler_mask(int number, const ucontext_t *context)
{
    uint64_t mask = mask_at_arrival(context) | LOAD(masks[number]) |
                    (LOAD(blocks_itself[number]) ? bit_of(number) : 0);
    machine_system_call(SYS_rt_sigprocmask, (long[6]){SIG_SETMASK, (long)&mask, 0, sizeof mask});
}

/* Runs on the handler's proper stack. It ends in a tail call, so no backtrace shows it. */
static void unblock_and_handle(int number, siginfo_t *info, void *context)
{
    typeof(signal_entry) *handler = (typeof(signal_entry) *)(void *)LOAD(handlers[number]);
    set_handler_mask(number, context);
    handler(number, info, context);
}

/* This is returned in two registers. */
struct destination {
    uintptr_t handler;
    intptr_t shift; /* how far the frame has moved */
};

static bool is_on_own_stack(uintptr_t sp)
{
    return sp - (uintptr_t)self.signal_stack.ss_sp < self.signal_stack.ss_size;
}

/* Where the frame would end without us, or 0 if it stays on our stack. */
static uintptr_t proper_frame_end(int number, const siginfo_t *info, uintptr_t interrupted_sp)
{
    const stack_t *hidden = &self.hidden_signal_stack;
    if (is_on_own_stack(interrupted_sp) || (number == SAMPLE_SIGNAL && signal_is_sample(info)))
        return 0;
    if ((hidden->ss_flags & SS_DISABLE) || thread_is_on_hidden_signal_stack(interrupted_sp) ||
        (number == SAMPLE_SIGNAL && !(program_action.sa_flags & SA_ONSTACK)))
        return interrupted_sp - RED_ZONE_BYTES;
    return hidden->ss_size >= ROOMY_STACK_BYTES ? (uintptr_t)hidden->ss_sp + hidden->ss_size : 0;
}

/* The frame is at the top of our stack. If the other stack is full, the copy faults, just as the
 * kernel's would have. */
static intptr_t move_frame(uintptr_t start, ucontext_t *context, uintptr_t new_end)
{
    uintptr_t end = (uintptr_t)self.signal_stack.ss_sp + self.signal_stack.ss_size;
    uintptr_t shift = (new_end - end) & ~(uintptr_t)(SIGNAL_FRAME_ALIGNMENT - 1);
    memcpy((void *)(start + shift), (const void *)start, end - start);
    signal_frame_relocate((ucontext_t *)((uintptr_t)context + shift), (intptr_t)shift);
    return (intptr_t)shift;
}

struct destination signal_entry_prepare(int number, const siginfo_t *info, ucontext_t *context,
                                        uintptr_t sp);

__attribute__((used)) struct destination signal_entry_prepare(int number, const siginfo_t *info,
                                                              ucontext_t *context, uintptr_t sp)
{
    struct destination to = {.handler = number == SAMPLE_SIGNAL
                                            ? (uintptr_t)handle_signal
                                            : (uintptr_t)LOAD(handlers[number])};
    /* Another handler may call us as a function. Its frame and its mask must then stay. */
    if (sp != signal_frame_start(info, context))
        return to;
    if (LOAD(blocks_all[number]))
        to.handler = (uintptr_t)unblock_and_handle;
    if (self.thread && is_on_own_stack(sp)) {
        uintptr_t end =
            proper_frame_end(number, info, unwind_position_of(&context->uc_mcontext).sp);
        if (end)
            to.shift = move_frame(sp, context, end);
    }
    return to;
}

__asm__(ASSEMBLY_FUNCTION("signal_entry", SIGNAL_ENTRY_CODE("signal_entry_prepare")));

static bool is_entry(sighandler_t handler)
{
    return (uintptr_t)handler == (uintptr_t)signal_entry;
}

sighandler_t signal_entry_hide(int number, sighandler_t handler)
{
    return is_entry(handler) ? LOAD(handlers[number]) : handler;
}

/* SA_RESETHAND resets only the handler, and leaves our flags and mask. */
static bool was_reset(int number, const struct sigaction *action)
{
    return LOAD(blocks_all[number]) && action->sa_handler == SIG_DFL &&
           (bits_of(&action->sa_mask) | bit_of(SIGKILL) | bit_of(SIGSTOP)) == UINT64_MAX;
}

int signal_entry_change_action(int number, const struct sigaction *action, struct sigaction *before)
{
    if (number <= 0 || number >= NSIG)
        return REAL(sigaction)(number, action, before);
    sighandler_t previous = LOAD(handlers[number]);
    bool took_info = takes_info[number];
    uint64_t previous_mask = LOAD(masks[number]);
    bool needs_entry = action && (action->sa_flags & SA_ONSTACK) && action->sa_handler != SIG_DFL &&
                       action->sa_handler != SIG_IGN && !is_entry(action->sa_handler);
    struct sigaction ours;
    if (needs_entry && !has_begun) {
        atomic_fetch_or(&set_early, bit_of(number));
    } else if (needs_entry) {
        STORE(handlers[number], action->sa_handler);
        takes_info[number] = action->sa_flags & SA_SIGINFO;
        STORE(masks[number], bits_of(&action->sa_mask) & ~(bit_of(SIGKILL) | bit_of(SIGSTOP)));
        STORE(blocks_itself[number], !(action->sa_flags & SA_NODEFER));
        STORE(blocks_all[number], !is_in_sandbox);
        ours = *action;
        if (!is_in_sandbox)
            memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
        ours.sa_sigaction = signal_entry;
        ours.sa_flags |= SA_SIGINFO;
        action = &ours;
    }
    int result = REAL(sigaction)(number, action, before);
    if (result == 0 && before && (is_entry(before->sa_handler) || was_reset(number, before))) {
        before->sa_handler = is_entry(before->sa_handler) ? previous : SIG_DFL;
        memcpy(&before->sa_mask, &previous_mask, sizeof previous_mask);
        before->sa_flags &= took_info ? ~0 : ~SA_SIGINFO;
    }
    return result;
}

void signal_entry_begin(void)
{
    has_begun = true;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (number != SAMPLE_SIGNAL && (LOAD(set_early) >> (number - 1) & 1) &&
            REAL(sigaction)(number, NULL, &action) == 0)
            signal_entry_change_action(number, &action, NULL);
    }
}

void signal_entry_enter_sandbox(void)
{
    is_in_sandbox = true;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (LOAD(blocks_all[number]) && signal_entry_change_action(number, NULL, &action) == 0)
            signal_entry_change_action(number, &action, NULL);
        STORE(blocks_all[number], false);
    }
}
