/* Wraps syscall() and prctl(), for the calls that the sampler's thread or signal would disturb. The
 * sampler's own system calls pass through here too, so that path must stay signal-safe. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "common/programs/memory_limits.h"
#include "sampler/process/filter.h"
#include "sampler/process/own_memory.h"
#include "sampler/process/process.h"
#include "sampler/process/settings.h"
#include "sampler/signal/handler.h"
#include "sampler/wrap/real.h"
#include "sampler/wrap/shield.h"
#include "sampler/wrap/signals/crash.h"

#define PARAMETERS long a, long b, long c, long d, long e, long f

enum {
    LAST_ERRNO = 4095,
    KERNEL_SA_RESTORER = 0x04000000
};

struct kernel_sigaction {
    sighandler_t handler;
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* Whether the filter answers any call with a signal, and not only with an error. */
static bool filter_can_kill(uintptr_t address)
{
    struct sock_fprog program;
    if (!address || !memory_copy(address, &program, sizeof program))
        return address && memory_kernel_refuses();
    for (unsigned i = 0; i < program.len; i++) {
        struct sock_filter step;
        if (!memory_copy((uintptr_t)(program.filter + i), &step, sizeof step))
            return false; /* the kernel will refuse this filter */
        /* The kernel ranks actions as signed numbers, and those below ERRNO kill or trap. */
        if (BPF_CLASS(step.code) == BPF_RET &&
            (BPF_RVAL(step.code) != BPF_K || (int32_t)step.k < (int32_t)SECCOMP_RET_ERRNO))
            return true;
    }
    return false;
}

static void before_seccomp(bool is_strict, long filter)
{
    /* Reading the new filter takes a system call, for which an earlier filter may kill. */
    if (process_is_in_sandbox())
        return;
    int saved_errno = errno;
    if (is_strict || filter_is_untried() || filter_can_kill((uintptr_t)filter))
        process_enter_sandbox();
    errno = saved_errno;
}

static void before_prctl(long option, long mode, long filter)
{
    if ((int)option == PR_SET_SECCOMP &&
        (mode == SECCOMP_MODE_STRICT || mode == SECCOMP_MODE_FILTER))
        before_seccomp(mode == SECCOMP_MODE_STRICT, filter);
}

static void before_thread_exit(int status)
{
    /* A thread that a raw clone made can share its creator's thread-local variables. */
    if (!self.thread || !process_is_sampled() || self.thread->id != thread_id())
        return;
    if (threads_alive() == 1)
        process_note_ending(ENDING_QUICK_EXIT, status & 0xff);
    thread_end();
}

static struct kernel_sigaction kernel_form_of(const struct sigaction *action)
{
    struct kernel_sigaction form = {action->sa_handler, (unsigned)action->sa_flags,
                                    action->sa_restorer, 0};
    memcpy(&form.mask, &action->sa_mask, sizeof form.mask);
    return form;
}

static long change_sample_action(const struct kernel_sigaction *wanted,
                                 struct kernel_sigaction *before)
{
    struct sigaction action = {0};
    struct sigaction previous;
    if (wanted) {
        action.sa_handler = wanted->handler;
        action.sa_flags = (int)(wanted->flags & ~(unsigned long)KERNEL_SA_RESTORER);
        memcpy(&action.sa_mask, &wanted->mask, sizeof wanted->mask);
    }
    if (sigaction(SAMPLE_SIGNAL, wanted ? &action : NULL, &previous) < 0)
        return -1;
    if (before)
        *before = kernel_form_of(&previous);
    return 0;
}

/* Takes the result of rt_sigaction, and returns it. */
static long hide_crash_handler(long result, int number, struct kernel_sigaction *before)
{
    if (result < 0)
        return result;
    struct sigaction shown = {.sa_handler = before->handler};
    crash_after_sigaction(number, SIG_ERR, &shown);
    if (shown.sa_handler != before->handler)
        *before = kernel_form_of(&shown);
    return result;
}

/* An allocator may call syscall() while the loader is finding the real one for us. */
__attribute__((noinline)) static long call_directly(long number, PARAMETERS)
{
    long result = machine_system_call(number, (long[]){a, b, c, d, e, f});
    if (result >= 0 || result < -LAST_ERRNO)
        return result;
    errno = (int)-result;
    return -1;
}

static long call_real(long number, PARAMETERS)
{
    typeof(call_directly) *real = real_function_if_resolved(REAL_syscall);
    return (real ? real : call_directly)(number, a, b, c, d, e, f);
}

__attribute__((noinline)) static long call_shielded(long number, PARAMETERS)
{
    enum wait_kind kind = shield_kind_of_system_call(number, b);
    struct shield shield = kind ? shield_raise(kind == WAIT_USING_SIGNALS) : (struct shield){0};
    long result = call_real(number, a, b, c, d, e, f);
    shield_lower(shield);
    return result;
}

static long refuse(void)
{
    errno = ENOSYS;
    return -1;
}

EXPORT long wrap_syscall(long number, PARAMETERS) __asm__("syscall");
long wrap_syscall(long number, PARAMETERS)
{
    if (own_memory_is_library(__builtin_return_address(0)))
        return filter_kills_for(number) ? refuse() : call_real(number, a, b, c, d, e, f);
    switch (number) {
    case SYS_prlimit64:
        if (is_changed_limit((int)b))
            return prlimit((pid_t)a, (int)b, (const void *)c, (void *)d);
        break;
    case SYS_getrlimit:
    case SYS_setrlimit:
        if (is_changed_limit((int)a))
            return number == SYS_getrlimit ? getrlimit((int)a, (void *)b)
                                           : setrlimit((int)a, (const void *)b);
        break;
    case SYS_unshare:
        return unshare((int)a);
    case SYS_setns:
        return setns((int)a, (int)b);
    case SYS_mlockall:
        return mlockall((int)a);
    case SYS_rt_sigaction:
        if ((int)a == SAMPLE_SIGNAL && d == sizeof(uint64_t) && process_has_timers())
            return change_sample_action((const void *)b, (void *)c);
        if (c)
            return hide_crash_handler(call_directly(number, a, b, c, d, e, f), (int)a, (void *)c);
        break;
    case SYS_exit:
        before_thread_exit((int)a);
        break;
    case SYS_exit_group:
        process_note_ending(ENDING_QUICK_EXIT, (int)(a & 0xff));
        break;
    case SYS_prctl:
        before_prctl(a, b, c);
        break;
    case SYS_seccomp:
        /* libseccomp probes for this call by asking for the strict mode with a flag, which fails.
         */
        if (((int)a == SECCOMP_SET_MODE_STRICT && !(int)b) || (int)a == SECCOMP_SET_MODE_FILTER)
            before_seccomp((int)a == SECCOMP_SET_MODE_STRICT, c);
        break;
    default:
        break;
    }
    return (settings.blocks_signal_in_waits ? call_shielded : call_real)(number, a, b, c, d, e, f);
}

EXPORT int wrap_prctl(int option, long a, long b, long c, long d) __asm__("prctl");
int wrap_prctl(int option, long a, long b, long c, long d)
{
    before_prctl(option, a, b);
    typeof(wrap_prctl) *real = real_function_if_resolved(REAL_prctl);
    return real ? real(option, a, b, c, d) : (int)call_directly(SYS_prctl, option, a, b, c, d, 0);
}
