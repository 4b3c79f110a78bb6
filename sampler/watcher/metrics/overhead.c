#include "sampler/watcher/metrics/overhead.h"

#include "sampler/signal/handler.h"
#include "sampler/watcher/proc_files.h"
#include "sampler/watcher/spool/spool_file.h"
#include "sampler/wrap/call.h"

enum {
    TRIALS = 4,
    /* A real signal comes from a timer, finds the caches cold, and evicts the program's lines.
     * Beside a loop that keeps the caches busy, it takes about this many times as long as one in a
     * trial. */
    COLD_PER_WARM = 5,
    /* A wrapper is too brief to time. The `calls` benchmark gives 2 ns for an empty poll and about
     * this for a send or a receive. */
    MPI_WRAPPER_NS = 5
};

void overhead_measure_signal(void)
{
    uint64_t blocked = SAMPLE_SIGNAL_BIT;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &blocked, sizeof blocked);
    if (blocked & SAMPLE_SIGNAL_BIT)
        return;
    siginfo_t info = {.si_signo = SAMPLE_SIGNAL, .si_code = SI_TIMER};
    info.si_value.sival_int = SAMPLE_SIGNAL_VALUE;
    pid_t process = getpid();
    int64_t least = INT64_MAX;
    for (int trial = 0; trial < TRIALS; trial++) {
        int64_t started = now_ns();
        syscall(SYS_rt_tgsigqueueinfo, process, process, SAMPLE_SIGNAL, &info);
        least = smaller(least, now_ns() - started);
    }
    signal_cost_ns = COLD_PER_WARM * least;
}

/* For the main thread's MPI calls, which are the ones that come by the million. */
static int64_t take_wrapper_ns(void)
{
    static int64_t calls_before;
    int64_t calls = 0;
    for (int call = FIRST_MPI_CALL; call < CALL_COUNT; call++)
        calls += (int64_t)__atomic_load_n(&spool->counts[0].call[call].calls, __ATOMIC_RELAXED);
    int64_t gain = larger(calls - calls_before, 0);
    calls_before = calls;
    return gain * MPI_WRAPPER_NS;
}

int64_t overhead_take_ns(void)
{
    static THREAD_LOCAL int64_t watcher_before;
    /* An update in one of the program's threads adds its own time to the handler's. */
    int64_t watcher = proc_keeps_files() ? clock_ns(CLOCK_THREAD_CPUTIME_ID) : 0;
    int64_t gain = watcher - watcher_before;
    watcher_before = watcher;
    return gain + take_wrapper_ns() + atomic_exchange(&handler_cost_ns, 0);
}
