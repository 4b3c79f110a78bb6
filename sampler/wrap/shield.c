#include "sampler/wrap/shield.h"

#include "sampler/process/settings.h"
#include "sampler/process/timer.h"
#include "sampler/wrap/call.h"
#include "sampler/wrap/real.h"
#include "sampler/wrap/signals/signal_entry.h"
#include "sampler/wrap/signals/signals.h"

/* What this thread's shields have yet to undo. */
static THREAD_LOCAL volatile struct shield raised;

static struct shield hold_timer(void)
{
    /* A handler that jumps away can run as soon as the system call returns. */
    int64_t outer_ns = raised.timer_left_ns;
    raised.timer_left_ns = outer_ns ? outer_ns : 1;
    int64_t left_ns = timer_hold(self.thread);
    raised.timer_left_ns = left_ns ? left_ns : outer_ns;
    return (struct shield){.timer_left_ns = left_ns};
}

/* Blocking the signal only delays a sample, so the call's CPU time is still seen. Where that would
 * not hold, or would keep the program's own SIGURG from it, the timer is held instead. */
struct shield shield_raise(bool uses_signals)
{
    struct shield none = {0};
    if (process_is_in_sandbox())
        return none;
    bool program_catches =
        program_action.sa_handler != SIG_DFL && program_action.sa_handler != SIG_IGN;
    if (uses_signals || program_catches)
        return self.thread && process_has_timers() ? hold_timer() : none;
    if (signals_set_blocked(true))
        return none;
    raised.has_blocked_signal = true;
    return (struct shield){.has_blocked_signal = true};
}

void shield_lower(struct shield shield)
{
    if (shield.has_blocked_signal) {
        signals_set_blocked(false);
        raised.has_blocked_signal = false;
    }
    if (shield.timer_left_ns && self.thread) {
        timer_resume(self.thread, shield.timer_left_ns);
        raised.timer_left_ns = 0;
    }
}

void shield_abandon(void)
{
    if (settings.blocks_signal_in_waits && !process_is_in_sandbox())
        shield_lower(raised);
}

/* A program that tests for one of these must not find it if its C library has no such function. */
#if __GLIBC_PREREQ(2, 30)
#define WAITS_OF_2_30(X) X(sem_clockwait, false)
#else
#define WAITS_OF_2_30(X)
#endif
#if __GLIBC_PREREQ(2, 34)
#define WAITS_OF_2_34(X) X(gai_suspend, false)
#else
#define WAITS_OF_2_34(X)
#endif
#if __GLIBC_PREREQ(2, 35)
#define WAITS_OF_2_35(X) X(epoll_pwait2, true)
#else
#define WAITS_OF_2_35(X)
#endif

/* X(name, uses signals). The kernel does not restart these after a handler, or not when they have a
 * timeout. The waits that are also counted are in libc_calls.def. */
#define WAITS(X)                                                                                   \
    X(accept, false)                                                                               \
    X(accept4, false)                                                                              \
    X(connect, false)                                                                              \
    X(recv, false)                                                                                 \
    X(__recv_chk, false)                                                                           \
    X(recvfrom, false)                                                                             \
    X(__recvfrom_chk, false)                                                                       \
    X(recvmsg, false)                                                                              \
    X(recvmmsg, false)                                                                             \
    X(send, false)                                                                                 \
    X(sendto, false)                                                                               \
    X(sendmsg, false)                                                                              \
    X(sendmmsg, false)                                                                             \
    X(msgrcv, false)                                                                               \
    X(msgsnd, false)                                                                               \
    X(semop, false)                                                                                \
    X(semtimedop, false)                                                                           \
    X(ioctl, false)                                                                                \
    X(splice, false)                                                                               \
    X(tcdrain, false)                                                                              \
    X(getrandom, false)                                                                            \
    X(__xpg_sigpause, true)                                                                        \
    WAITS_OF_2_30(X)                                                                               \
    WAITS_OF_2_34(X)                                                                               \
    WAITS_OF_2_35(X)                                                                               \
    X(thrd_sleep, false)                                                                           \
    X(__ppoll_chk, true)                                                                           \
    X(sigsuspend, true)                                                                            \
    X(sigtimedwait, true)                                                                          \
    X(sigwaitinfo, true)

#define PARAMETERS word a, word b, word c, word d, word e, word f

typedef word wait_function(PARAMETERS);

__attribute__((noinline)) static word wait_shielded(wait_function *real, bool uses_signals,
                                                    const word *a)
{
    struct shield shield = shield_raise(uses_signals);
    word result = real(a[0], a[1], a[2], a[3], a[4], a[5]);
    shield_lower(shield);
    return result;
}

/* Which argument is a signal mask for the time of the wait, or -1. This is known when compiling. */
#define MASK_ARGUMENT(name)                                                                        \
    (__builtin_strcmp(name, "sigsuspend") == 0     ? 0                                             \
     : __builtin_strcmp(name, "__ppoll_chk") == 0  ? 3                                             \
     : __builtin_strcmp(name, "epoll_pwait2") == 0 ? 4                                             \
                                                   : -1)

__attribute__((noinline)) static word wait_masked(wait_function *real, int mask_argument,
                                                  const word *a)
{
    MASKED_WAIT_BEGIN(a[mask_argument]);
    word result = settings.blocks_signal_in_waits ? wait_shielded(real, true, a)
                                                  : real(a[0], a[1], a[2], a[3], a[4], a[5]);
    MASKED_WAIT_END();
    return result;
}

#define WRAPPER(name, uses_signals)                                                                \
    static wait_function *_Atomic real_##name;                                                     \
    EXPORT word wrap_##name(PARAMETERS) __asm__(#name);                                            \
    word wrap_##name(PARAMETERS)                                                                   \
    {                                                                                              \
        if (!LOAD(real_##name))                                                                    \
            STORE(real_##name, (wait_function *)real_next(#name));                                 \
        if (MASK_ARGUMENT(#name) >= 0)                                                             \
            return wait_masked(LOAD(real_##name), MASK_ARGUMENT(#name),                            \
                               (word[]){a, b, c, d, e, f});                                        \
        if (settings.blocks_signal_in_waits)                                                       \
            return wait_shielded(LOAD(real_##name), uses_signals, (word[]){a, b, c, d, e, f});     \
        return LOAD(real_##name)(a, b, c, d, e, f);                                                \
    }
WAITS(WRAPPER)

void shield_resolve(void)
{
#define RESOLVE(name, uses_signals) STORE(real_##name, (wait_function *)real_next(#name));
    WAITS(RESOLVE)
}

enum wait_kind shield_kind_of_system_call(long number, long second_argument)
{
    enum {
        IO_URING_ENTER = 426, /* these three have the same number on every architecture */
        EPOLL_PWAIT2 = 441,
        FUTEX_WAITV = 449
    };
    switch (number) {
    case SYS_futex: {
        long operation = second_argument & FUTEX_CMD_MASK;
        return operation == FUTEX_WAIT || operation == FUTEX_WAIT_BITSET ? WAIT_PLAIN : WAIT_NONE;
    }
#ifdef SYS_poll
    case SYS_poll:
    case SYS_select:
    case SYS_epoll_wait:
    case SYS_pause:
#endif
    case SYS_read:
    case SYS_readv:
    case SYS_write:
    case SYS_writev:
    case SYS_ioctl:
    case SYS_splice:
    case SYS_sendfile:
    case SYS_getrandom:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case FUTEX_WAITV:
    case SYS_io_getevents:
    case SYS_accept:
    case SYS_accept4:
    case SYS_connect:
    case SYS_recvfrom:
    case SYS_recvmsg:
    case SYS_recvmmsg:
    case SYS_sendto:
    case SYS_sendmsg:
    case SYS_sendmmsg:
    case SYS_msgrcv:
    case SYS_msgsnd:
    case SYS_semop:
    case SYS_semtimedop:
        return WAIT_PLAIN;
    case SYS_ppoll:
    case SYS_pselect6:
    case SYS_epoll_pwait:
    case EPOLL_PWAIT2:
    case SYS_io_pgetevents:
    case IO_URING_ENTER:
    case SYS_rt_sigsuspend:
    case SYS_rt_sigtimedwait:
        return WAIT_USING_SIGNALS;
    default:
        return WAIT_NONE;
    }
}
