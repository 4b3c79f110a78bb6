#include "sampler/wrap/signals/signals.h"

#include <errno.h>

#include "sampler/process/process.h"
#include "sampler/process/settings.h"
#include "sampler/signal/handler.h"
#include "sampler/wrap/real.h"
#include "sampler/wrap/signals/crash.h"
#include "sampler/wrap/signals/signal_entry.h"

/* SS_AUTODISARM, which the C library's headers lack. */
#define STACK_DISARMS_ITSELF (1U << 31)

static bool is_installed;

static bool program_catches(void)
{
    return program_action.sa_handler != SIG_DFL && program_action.sa_handler != SIG_IGN;
}

static int install_handler(struct sigaction *before)
{
    /* A program with a handler of its own may count on it to interrupt a call. */
    bool program_interrupts = program_catches() && !(program_action.sa_flags & SA_RESTART);
    if (program_interrupts && settings.blocks_signal_in_waits)
        process_stop_sampling("it catches SIGURG without SA_RESTART, so on this kernel a sample "
                              "could interrupt any of its waits");
    struct sigaction ours = {.sa_sigaction = program_catches() ? signal_entry : handle_signal,
                             .sa_flags =
                                 SA_SIGINFO | SA_ONSTACK | (program_interrupts ? 0 : SA_RESTART)};
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask); /* sigfillset() leaves out cancellation */
    return REAL(sigaction)(SAMPLE_SIGNAL, &ours, before);
}

bool signals_install_handler(void)
{
    REAL(sigaction)(SAMPLE_SIGNAL, NULL, &program_action);
    signal_entry_begin();
    is_installed = install_handler(NULL) == 0;
    return is_installed;
}

bool signals_set_blocked(bool blocked)
{
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, blocked ? SIG_BLOCK : SIG_UNBLOCK, &(uint64_t){SAMPLE_SIGNAL_BIT},
            &before, sizeof before);
    return before & SAMPLE_SIGNAL_BIT;
}

static int change_other_action(int number, const struct sigaction *action, struct sigaction *before)
{
    sighandler_t handler = action ? action->sa_handler : SIG_ERR; /* `before` may be `action` */
    int result = signal_entry_change_action(number, action, before);
    if (result == 0)
        crash_after_sigaction(number, handler, before);
    return result;
}

static sighandler_t after_other_signal(int number, sighandler_t handler, sighandler_t before)
{
    return crash_after_signal(number, handler, signal_entry_hide(number, before));
}

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *before)
{
    if (number != SAMPLE_SIGNAL)
        return change_other_action(number, action, before);
    if (!is_installed)
        return REAL(sigaction)(number, action, before);
    struct sigaction previous = program_action;
    struct sigaction present;
    int result;
    if (action && process_has_timers()) {
        program_action = *action;
        result = install_handler(&present);
    } else {
        result = REAL(sigaction)(number, action, &present);
    }
    if (result == 0 && before)
        *before = present.sa_sigaction == handle_signal || present.sa_sigaction == signal_entry
                      ? previous
                      : present;
    return result;
}

static sighandler_t set_handler(sighandler_t handler, int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    return sigaction(SAMPLE_SIGNAL, &action, &action) < 0 ? SIG_ERR : action.sa_handler;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    return number == SAMPLE_SIGNAL
               ? set_handler(handler, SA_RESTART)
               : after_other_signal(number, handler, REAL(signal)(number, handler));
}

/* What signal() becomes in a program built for strict ISO C. */
EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return number == SAMPLE_SIGNAL
               ? set_handler(handler, (int)(SA_RESETHAND | SA_NODEFER))
               : after_other_signal(number, handler, REAL(__sysv_signal)(number, handler));
}

EXPORT sighandler_t bsd_signal(int number, sighandler_t handler);
sighandler_t bsd_signal(int number, sighandler_t handler)
{
    return signal(number, handler);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return __sysv_signal(number, handler);
}

/* This has another name in C because the C library declares sigset() as deprecated. */
EXPORT sighandler_t wrap_sigset(int number, sighandler_t handler) __asm__("sigset");
sighandler_t wrap_sigset(int number, sighandler_t handler)
{
    if (number != SAMPLE_SIGNAL)
        return after_other_signal(
            number, handler, ((typeof(wrap_sigset) *)real_function(REAL_sigset))(number, handler));
    struct sigaction before = {0};
    sigaction(number, NULL, &before);
    if (handler != SIG_HOLD && set_handler(handler, 0) == SIG_ERR)
        return SIG_ERR;
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, number);
    sigset_t old_mask;
    sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &mask, &old_mask);
    return sigismember(&old_mask, number) ? SIG_HOLD : before.sa_handler;
}

static int change_mask(typeof(sigprocmask) *real, int how, const sigset_t *set, sigset_t *before)
{
    if (!is_installed)
        return real(how, set, before);
    bool blocked_before = self.blocks_signal;
    bool is_named = set && sigismember(set, SAMPLE_SIGNAL) == 1;
    sigset_t without_ours;
    if (is_named && how != SIG_UNBLOCK && self.thread) {
        without_ours = *set;
        sigdelset(&without_ours, SAMPLE_SIGNAL);
        set = &without_ours;
    }
    /* Update this first, since a signal that was deferred arrives before the real call returns. */
    if (set && (is_named || how == SIG_SETMASK))
        self.blocks_signal = is_named && how != SIG_UNBLOCK;
    sigset_t own_before;
    before = before ? before : &own_before;
    int result = real(how, set, before);
    if (result != 0) {
        self.blocks_signal = blocked_before;
    } else if (blocked_before) {
        sigaddset(before, SAMPLE_SIGNAL);
    } else if (set == &without_ours && sigismember(before, SAMPLE_SIGNAL)) {
        /* The kernel blocked it for a handler, and will unblock it unseen when that returns. */
        signals_set_blocked(true);
        self.blocks_signal = false;
    }
    return result;
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *before)
{
    return change_mask(REAL(sigprocmask), how, set, before);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *before)
{
    return change_mask(REAL(pthread_sigmask), how, set, before);
}

/* Ours stands in for the program's stack, which may be too small for our handler, or may be freed
 * while it is still set. */
EXPORT int sigaltstack(const stack_t *stack, stack_t *before)
{
    if (self.thread && stack && ((unsigned)stack->ss_flags & STACK_DISARMS_ITSELF)) {
        process_stop_sampling("it sets a signal stack with SS_AUTODISARM, which the sampler's own "
                              "cannot stand in for");
        thread_detach();
    }
    if (!self.thread)
        return REAL(sigaltstack)(stack, before);
    bool is_on_hidden = thread_is_on_hidden_signal_stack((uintptr_t)__builtin_frame_address(0));
    if (stack && is_on_hidden) {
        errno = EPERM;
        return -1;
    }
    stack_t ours = self.signal_stack;
    stack_t wanted = stack ? *stack : (stack_t){0}; /* `before` may be `stack` */
    stack_t present;
    /* Let the kernel check the request, with our signal blocked while a small stack may be set. */
    bool was_blocked = signals_set_blocked(true);
    int result = REAL(sigaltstack)(stack, &present);
    if (result == 0) {
        if (present.ss_sp == ours.ss_sp) {
            int in_use = is_on_hidden ? SS_ONSTACK : present.ss_flags & SS_ONSTACK;
            present = self.hidden_signal_stack;
            present.ss_flags |= present.ss_flags & SS_DISABLE ? 0 : in_use;
        }
        if (stack)
            thread_stand_in_for_signal_stack(wanted);
        if (before)
            *before = present;
    }
    signals_set_blocked(was_blocked);
    return result;
}
