#include "sampler/watcher/watcher.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "sampler/launcher.h"
#include "sampler/process.h"
#include "sampler/settings.h"
#include "sampler/signal/handler.h"
#include "sampler/timer.h"
#include "sampler/watcher/metrics.h"
#include "sampler/watcher/proc.h"
#include "sampler/watcher/round.h"
#include "sampler/watcher/spool_file.h"
#include "sampler/watcher/window.h"
#include "sampler/wrap/real.h"

#ifndef SYS_close_range
#define SYS_close_range 436 /* the same on every architecture */
#endif

#define STEADY_PAUSE_NS (40 * MILLISECOND)
#define LONGEST_PAUSE_NS (250 * MILLISECOND)
#define IDLE_PAUSE_NS (10 * SECOND)
#define BUSY_LINGER_NS (200 * MILLISECOND)
#define ANSWER_TIMEOUT_NS (2 * SECOND)

enum {
    PAUSE_PER_WORK = 200, /* so the watcher takes about 0.5% of one core at most */
    CALM_PER_PAUSE = 64,
    STACK_BYTES = 256 * 1024,
    CLOSE_RANGE_AND_UNSHARE = 2
};

enum watcher_state {
    ABSENT,
    STARTING,
    RUNNING,
    STOPPING
};

static atomic_uint state;
static atomic_uint requested;
static atomic_uint answered; /* the doorbell's value when the last finished round began */
static pthread_t handle;
static pid_t own_id;
static const char *new_spool_directory;
static struct error start_error;
static int start_errno;

static int close_descriptor(const char *name, int own_fd, void *context)
{
    (void)context;
    long fd = strtol(name, NULL, 10);
    if (fd != own_fd)
        syscall(SYS_close, fd);
    return 0;
}

static int take_private_descriptors(struct error *error)
{
    if (syscall(SYS_close_range, 0U, ~0U, CLOSE_RANGE_AND_UNSHARE) == 0)
        return 0;
    if (syscall(SYS_unshare, CLONE_FILES) < 0 ||
        directory_visit("/proc/thread-self/fd", close_descriptor, NULL) < 0)
        return error_set(error, errno, "cannot give the sampler descriptors of its own: %m");
    return 0;
}

/* Each waking costs more than ten samples, so pauses grow while the program has had no wait that
 * only a look can find. One that is then missed is a small part of that calm. They are uneven, so
 * that looks do not fall into step with a loop in the program. */
static int64_t choose_pause(int64_t calm_ns, int64_t work_ns)
{
    int64_t pause = calm_ns < 0 ? larger(settings.interval_ns, settings.tick_ns)
                                : larger(STEADY_PAUSE_NS, calm_ns / CALM_PER_PAUSE);
    pause = smaller(larger(pause, work_ns * PAUSE_PER_WORK), LONGEST_PAUSE_NS);
    pause = window_is_paused() ? IDLE_PAUSE_NS : pause * 3 / 4 + random_below(pause / 2);
    return larger(0, smaller(pause, window_next_change() - now_ns()));
}

static void run_rounds(void)
{
    int64_t busy_until = now_ns();
    int64_t last_work_ns = 0;
    for (;;) {
        unsigned rung = atomic_load(&doorbell);
        unsigned requests = atomic_exchange(&requested, 0);
        int64_t started = now_ns();
        if (round_run(requests))
            busy_until = started + BUSY_LINGER_NS;
        if (atomic_exchange(&answered, rung) != rung)
            futex_wake(&answered);
        if (requests & WATCHER_STOP)
            return;

        /* One slow round is a new library or a fold; two in a row are many threads. */
        int64_t work_ns = now_ns() - started;
        futex_wait(&doorbell, rung,
                   choose_pause(started - busy_until, smaller(work_ns, last_work_ns)));
        last_work_ns = work_ns;
        if (LOAD(doorbell) == rung)
            STORE(ring_for_unknown_code, true);
    }
}

static void *run(void *unused)
{
    (void)unused;
    own_id = thread_id();
    prctl(PR_SET_NAME, "map-sampler");
    metrics_forget_files();
    proc_forget_files();
    bool is_ready = take_private_descriptors(&start_error) == 0;
    if (is_ready)
        memory_prepare_thread();
    is_ready = is_ready && (spool || rounds_begin(new_spool_directory, &start_error) == 0);
    start_errno = errno;
    STORE(state, is_ready ? RUNNING : STOPPING);
    futex_wake(&state);
    if (is_ready) {
        run_rounds();
        spool_file_let_go();
    }
    return NULL;
}

static int create_thread(void)
{
    size_t stack_bytes = STACK_BYTES + threads_local_bytes();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);

    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    REAL(pthread_sigmask)(SIG_SETMASK, &all, &before);
    int code = REAL(pthread_create)(&handle, &attributes, run, NULL);
    REAL(pthread_sigmask)(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return code;
}

static void join_thread(void)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_join(handle, NULL);
    pthread_setcancelstate(cancel_state, NULL);
    /* The kernel wakes the joiner a moment before it takes the thread off its list. */
    for (int64_t deadline = now_ns() + ANSWER_TIMEOUT_NS;
         syscall(SYS_tgkill, getpid(), own_id, 0) == 0 && now_ns() < deadline;)
        sched_yield();
    STORE(state, ABSENT);
}

int watcher_start(const char *directory, struct error *error)
{
    unsigned expected = ABSENT;
    if (!atomic_compare_exchange_strong(&state, &expected, STARTING))
        return 0;
    new_spool_directory = directory;
    int code = create_thread();
    if (code) {
        STORE(state, ABSENT);
        return error_set(error, code, "cannot start the sampler's thread: %m");
    }
    while (LOAD(state) == STARTING)
        futex_wait(&state, STARTING, SECOND);
    if (LOAD(state) == RUNNING)
        return 0;
    join_thread();
    *error = start_error;
    errno = start_errno;
    return -1;
}

void watcher_resume(void)
{
    int saved_errno = errno;
    struct error error;
    if (watcher_start(NULL, &error) < 0) {
        timers_set_running(false);
        process_set_counting(false);
        launcher_tell_user("%s is not profiled from here on: %s", program_invocation_short_name,
                           error.text);
    }
    errno = saved_errno;
}

static unsigned send_requests(unsigned requests)
{
    atomic_fetch_or(&requested, requests);
    unsigned ticket = atomic_fetch_add(&doorbell, 1) + 1;
    futex_wake(&doorbell);
    return ticket;
}

void watcher_stop(void)
{
    int saved_errno = errno;
    unsigned expected = RUNNING;
    if (atomic_compare_exchange_strong(&state, &expected, STOPPING)) {
        send_requests(WATCHER_STOP);
        join_thread();
    }
    errno = saved_errno;
}

void watcher_ask(unsigned requests)
{
    if (LOAD(state) != RUNNING)
        return;
    int saved_errno = errno;
    struct thread *thread = self.thread;
    if (thread)
        STORE(thread->awaits_watcher, true);
    unsigned ticket = send_requests(requests);
    /* Not for ever: the caller may hold the loader's lock, which the watcher needs. */
    int64_t deadline = now_ns() + ANSWER_TIMEOUT_NS;
    for (unsigned seen; (int)((seen = LOAD(answered)) - ticket) < 0 && now_ns() < deadline;)
        futex_wait(&answered, seen, ANSWER_TIMEOUT_NS / 4);
    if (thread)
        STORE(thread->awaits_watcher, false);
    errno = saved_errno;
}
