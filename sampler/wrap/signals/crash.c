#include "sampler/wrap/signals/crash.h"

#include <errno.h>
#include <string.h>

#include "sampler/arch/stray_call.h"
#include "sampler/process/process.h"
#include "sampler/signal/code_map.h"
#include "sampler/signal/watcher_requests.h"
#include "sampler/wrap/real.h"

#define LONGEST_CRASH_NS (3 * WATCHER_TIMEOUT_NS)

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};

enum {
    SIGNAL_COUNT = sizeof crash_signals / sizeof *crash_signals
};

/* Each signal's default action, with the flags and the mask that the program gave it. */
static struct sigaction hidden[SIGNAL_COUNT];

/* These name a process, because a forked child inherits them. */
static atomic_uint crashing_process;
static atomic_uint recorded_process;
static struct crash crash;
static THREAD_LOCAL bool is_crashing;

static int index_of(int number)
{
    for (int i = 0; i < SIGNAL_COUNT; i++)
        if (crash_signals[i] == number)
            return i;
    return -1;
}

const struct crash *crash_seen(void)
{
    unsigned process = LOAD(recorded_process);
    return process && process == (unsigned)getpid() ? &crash : NULL;
}

void crash_await(void)
{
    unsigned process = LOAD(crashing_process);
    if (!process || is_crashing || process != (unsigned)getpid())
        return;
    int saved_errno = errno;
    for (int64_t deadline = now_ns() + LONGEST_CRASH_NS;
         LOAD(crashing_process) == process && now_ns() < deadline;)
        futex_wait(&crashing_process, process, LONGEST_CRASH_NS);
    errno = saved_errno;
}

static enum unwind_result unwind_crash(const siginfo_t *info, const mcontext_t *context)
{
    struct memory memory;
    memory_init(&memory, 0,
                0); /* the stack pointer may be anywhere, so the kernel does each read */
    struct unwind_position position = unwind_position_of(context);
    if (info->si_signo == SIGSEGV && info->si_code > 0 && (uintptr_t)info->si_addr == position.pc &&
        code_map_find(position.pc) < 0)
        stray_call_undo(&position, &memory);
    bool is_exact = position.interrupted;
    crash.stack.depth = 0;
    enum unwind_result result = unwind(&position, &memory, &crash.stack);
    crash.stack.frames[0] += is_exact; /* readers subtract 1 from a return address */
    return result;
}

/* A runtime's handler prints a backtrace and raises the signal again. The fault is then beneath
 * that handler's frames, which end at the same trampoline as ours. */
static void drop_handler_frames(uintptr_t trampoline)
{
    for (unsigned i = crash.stack.depth; i-- > 1;)
        if (crash.stack.frames[i - 1] == trampoline) {
            crash.stack.depth -= i;
            memmove(crash.stack.frames, crash.stack.frames + i,
                    crash.stack.depth * sizeof *crash.stack.frames);
            return;
        }
}

static void record_crash(const siginfo_t *info, const mcontext_t *context, uintptr_t trampoline)
{
    enum unwind_result result = unwind_crash(info, context);
    /* A signal from another process can come while this thread is taking the loader's lock. */
    if (result == UNWIND_UNKNOWN_CODE && (info->si_code > 0 || info->si_pid == getpid())) {
        watcher_ask(WATCHER_CATCH_UP); /* which finds a library that has just been loaded */
        result = unwind_crash(info, context);
    }
    crash.thread = self.thread;
    crash.is_truncated = result != UNWIND_COMPLETE;
    if (info->si_code <= 0 && info->si_signo != SIGABRT)
        drop_handler_frames(trampoline);
    STORE(recorded_process, (unsigned)getpid());
    process_note_ending(ENDING_SIGNAL, info->si_signo);
}

/* The signal is sent again with its own details, and is blocked until this returns. So it strikes
 * with the registers of the fault, and the core dump and the status are as without us. Returning to
 * fault again would not do: another thread may have mapped the address meanwhile. */
static void handle_crash(int number, siginfo_t *info, void *context)
{
    int saved_errno = errno;
    unsigned process = (unsigned)getpid();
    if (process_has_timers() && !is_crashing) {
        if (atomic_exchange(&crashing_process, process) == process) {
            crash_await();
        } else {
            is_crashing = true;
            record_crash(info, &((ucontext_t *)context)->uc_mcontext,
                         (uintptr_t)__builtin_return_address(0));
        }
    }
    REAL(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (syscall(SYS_rt_tgsigqueueinfo, process, thread_id(), number, info) < 0)
        syscall(SYS_tgkill, process, thread_id(), number);
    /* The mask to return to blocks the signal if it came during a call such as sigsuspend(). */
    *(uint64_t *)&((ucontext_t *)context)->uc_sigmask &= ~(UINT64_C(1) << (number - 1));
    errno = saved_errno;
}

static void stand_in_for_default(int index)
{
    struct sigaction ours = {.sa_sigaction = handle_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    struct sigaction before;
    memset(&ours.sa_mask, 0xff, sizeof ours.sa_mask);
    if (REAL(sigaction)(crash_signals[index], &ours, &before) < 0)
        return;
    if (before.sa_handler == SIG_DFL)
        hidden[index] = before;
    else
        REAL(sigaction)(crash_signals[index], &before, NULL);
}

/* The first process of a PID namespace ignores a signal that has its default action. */
static bool may_stand_in(void)
{
    return process_has_timers() && getpid() != 1;
}

void crash_watch(void)
{
    if (!may_stand_in())
        return;
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        struct sigaction present;
        if (REAL(sigaction)(crash_signals[i], NULL, &present) == 0 && present.sa_handler == SIG_DFL)
            stand_in_for_default(i);
    }
}

void crash_stop_watching(void)
{
    for (int i = 0; i < SIGNAL_COUNT; i++) {
        struct sigaction present;
        if (REAL(sigaction)(crash_signals[i], NULL, &present) == 0 &&
            present.sa_sigaction == handle_crash)
            REAL(sigaction)(crash_signals[i], &hidden[i], NULL);
    }
}

static void after_change(int index, sighandler_t handler)
{
    int saved_errno = errno;
    if (handler == SIG_DFL && may_stand_in())
        stand_in_for_default(index);
    errno = saved_errno;
}

void crash_after_sigaction(int number, sighandler_t handler, struct sigaction *before)
{
    int index = index_of(number);
    if (index < 0)
        return;
    if (before && before->sa_sigaction == handle_crash)
        *before = hidden[index];
    after_change(index, handler);
}

sighandler_t crash_after_signal(int number, sighandler_t handler, sighandler_t before)
{
    int index = index_of(number);
    if (index < 0 || before == SIG_ERR)
        return before;
    after_change(index, handler);
    return (void *)before == (void *)handle_crash ? SIG_DFL : before;
}
