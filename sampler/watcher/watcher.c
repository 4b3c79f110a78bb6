#include "sampler/watcher/watcher.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "sampler/process/presence.h"
#include "sampler/process/settings.h"
#include "sampler/process/tasks/user_tasks.h"
#include "sampler/signal/watcher_requests.h"
#include "sampler/watcher/life.h"
#include "sampler/watcher/metrics/metrics.h"
#include "sampler/watcher/proc_files.h"
#include "sampler/watcher/spool/spool_file.h"
#include "sampler/watcher/stacks/modules.h"
#include "sampler/watcher/update.h"
#include "sampler/watcher/window.h"
#include "sampler/wrap/characters.h"
#include "sampler/wrap/real.h"

#ifndef SYS_close_range
#define SYS_close_range 436 /* the same on every architecture */
#endif

#define STEADY_PAUSE_NS (40 * MILLISECOND)
#define LONGEST_PAUSE_NS (250 * MILLISECOND)
#define IDLE_PAUSE_NS (10 * SECOND)
#define EXIT_CHECK_SPACING_NS SECOND
#define BUSY_LINGER_NS (200 * MILLISECOND)

enum {
    PAUSE_PER_WORK = 200, /* so the watcher takes about 0.5% of one core at most */
    QUIET_PER_PAUSE = 64,
    STACK_BYTES = 256 * 1024,
    CLOSE_RANGE_AND_UNSHARE = 2
};

static pthread_t handle;
static pid_t own_id;
static int start_errno;

static int close_descriptor(const char *name, int own_fd, void *context)
{
    (void)context;
    long fd = strtol(name, NULL, 10);
    if (fd != own_fd)
        syscall(SYS_close, fd);
    return 0;
}

static bool take_private_descriptors(void)
{
    return syscall(SYS_close_range, 0U, ~0U, CLOSE_RANGE_AND_UNSHARE) == 0 ||
           (syscall(SYS_unshare, CLONE_FILES) == 0 &&
            directory_visit("/proc/thread-self/fd", close_descriptor, NULL) == 0);
}

/* A thread that ends by a system call instruction of its own passes through no wrapper. If that was
 * the program's last thread, the process would live on in the watcher, so the watcher ends it. */
static void exit_if_alone(void)
{
    enum {
        STATE_FIELD = 3,
        THREADS_FIELD = 20,
        EXIT_CODE_FIELD = 52
    };
    char path[64];
    char text[1024];
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", getpid());
    const char *at = proc_read(path, text, sizeof text) > 0 ? strrchr(text, ')') : NULL;
    for (int field = STATE_FIELD; at && (at = strchr(at, ' ')); field++) {
        at++;
        /* The kernel counts the first thread until the process ends. */
        if ((field == STATE_FIELD && *at != 'Z') ||
            (field == THREADS_FIELD && strtol(at, NULL, 10) != 2))
            return;
        if (field == EXIT_CODE_FIELD) {
            int status = (int)strtol(at, NULL, 10);
            spool->header.exit_status = WEXITSTATUS(status);
            SPOOL_PUBLISH(spool->header.ending, ENDING_QUICK_EXIT);
            update_run(WATCHER_FLUSH | WATCHER_SETTLE_SPOOL);
            REAL(_exit)(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
        }
    }
}

/* A pool may kill a worker as soon as its work is done. The task is spared these wake-ups. */
static int64_t longest_pause(void)
{
    if (spool->header.flags & SPOOL_IS_TASK)
        return LONGEST_PAUSE_NS;
    return update_spacing_ns(LONGEST_PAUSE_NS);
}

/* Returns how long to sleep. A wake-up costs more than ten samples, so the sleep grows with
 * `quiet_ns`, the time since the last unwrapped wait; a wait that is then missed is a small part of
 * that time. It is randomised, so that updates do not fall into step with a loop in the program. */
static int64_t choose_pause(int64_t quiet_ns, int64_t work_ns)
{
    int64_t pause = quiet_ns < 0 ? larger(settings.interval_ns, settings.tick_ns)
                                 : larger(STEADY_PAUSE_NS, quiet_ns / QUIET_PER_PAUSE);
    pause = smaller(larger(pause, work_ns * PAUSE_PER_WORK), longest_pause());
    pause = window_is_paused() ? IDLE_PAUSE_NS : pause * 3 / 4 + random_below(pause / 2);
    return larger(0, smaller(pause, window_next_change() - now_ns()));
}

/* Even while recording is paused, the watcher must soon notice that its place is needed. */
static void sleep_until_woken(unsigned wakeups, int64_t pause_ns)
{
    for (int64_t end = now_ns() + pause_ns; pause_ns > LONGEST_PAUSE_NS * 5 / 4;
         pause_ns = larger(0, end - now_ns())) {
        life_sleep(wakeups, LONGEST_PAUSE_NS);
        if (LOAD(watcher_wakeups) != wakeups || !user_tasks_are_few())
            return;
    }
    life_sleep(wakeups, pause_ns);
}

/* Returns true if it ended by itself, and false if it was asked to. */
static bool run_updates(void)
{
    int64_t busy_until = now_ns();
    int64_t last_work_ns = 0;
    int64_t exit_check_due = now_ns() + EXIT_CHECK_SPACING_NS;
    for (;;) {
        unsigned wakeups = atomic_load(&watcher_wakeups);
        unsigned requests = atomic_exchange(&watcher_pending, 0);
        int64_t started = now_ns();
        bool retires = presence_must_retire();
        requests |= retires ? WATCHER_FLUSH | WATCHER_STOP : 0;
        if (modules_refresh())
            STORE(wake_on_unknown_code, true);
        if (update_run(requests))
            busy_until = started + BUSY_LINGER_NS;
        if (atomic_exchange(&watcher_answered, wakeups) != wakeups)
            futex_wake(&watcher_answered);
        if (requests & WATCHER_STOP)
            return retires;
        if (started >= exit_check_due) {
            exit_if_alone();
            exit_check_due = started + EXIT_CHECK_SPACING_NS;
        }

        /* Go by the shorter of two updates: a single slow one is only a new library or a fold. */
        int64_t work_ns = now_ns() - started;
        sleep_until_woken(wakeups,
                          choose_pause(started - busy_until, smaller(work_ns, last_work_ns)));
        last_work_ns = work_ns;
        if (LOAD(watcher_wakeups) == wakeups)
            STORE(wake_on_unknown_code, true);
    }
}

static void *run(void *unused)
{
    (void)unused;
    own_id = thread_id();
    prctl(PR_SET_NAME, "map-sampler");
    metrics_forget_files();
    proc_forget_files();
    bool is_ready = take_private_descriptors();
    start_errno = errno;
    if (is_ready) {
        memory_prepare_thread();
        spool_file_open();
    }
    STORE(watcher_state, is_ready ? WATCHER_RUNNING : WATCHER_STOPPING);
    futex_wake(&watcher_state);
    if (is_ready) {
        bool retires = run_updates();
        spool_file_close();
        if (retires)
            presence_retire();
    }
    return NULL;
}

/* The caller has blocked every signal, and the new thread inherits that. */
static int create_thread(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES + threads_local_bytes());
    int code = REAL(pthread_create)(&handle, &attributes, run, NULL);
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
    for (int64_t deadline = now_ns() + WATCHER_TIMEOUT_NS;
         syscall(SYS_tgkill, getpid(), own_id, 0) == 0 && now_ns() < deadline;)
        sched_yield();
    characters_restart();
    STORE(watcher_state, WATCHER_ABSENT);
}

static int start_thread(struct error *error)
{
    spool_file_create(false);
    spool_file_close();
    if (spool_file_check(error) < 0) {
        STORE(watcher_state, WATCHER_ABSENT);
        return -1;
    }
    int code = create_thread();
    if (code) {
        STORE(watcher_state, WATCHER_ABSENT);
        return error_set(error, code, "cannot start the sampler's thread: %m");
    }
    while (LOAD(watcher_state) == WATCHER_STARTING)
        futex_wait(&watcher_state, WATCHER_STARTING, SECOND);
    if (LOAD(watcher_state) == WATCHER_RUNNING)
        return 0;
    join_thread();
    return error_set(error, start_errno, "cannot give the sampler descriptors of its own: %m");
}

int watcher_start(struct error *error)
{
    if (LOAD(watcher_state) == WATCHER_RUNNING)
        return 0;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    REAL(pthread_sigmask)(SIG_SETMASK, &all, &before);
    /* A thread that the C library created can come here while the main thread does an update. */
    unsigned state = WATCHER_ABSENT;
    while (!atomic_compare_exchange_strong(&watcher_state, &state, WATCHER_STARTING) &&
           state == WATCHER_SUBSTITUTED) {
        state = WATCHER_ABSENT;
        sched_yield();
    }
    int result = state == WATCHER_ABSENT ? start_thread(error) : 0;
    REAL(pthread_sigmask)(SIG_SETMASK, &before, NULL);
    return result;
}

struct address_range watcher_stack(void)
{
    /* The C library keeps a thread's descriptor at the top of its stack. Leave a margin, since the
     * descriptor's size is not known. */
    uintptr_t top = LOAD(watcher_state) == WATCHER_RUNNING ? (uintptr_t)handle : 0;
    return (struct address_range){top ? top - STACK_BYTES / 8 * 7 : 0, top};
}

void watcher_stop(void)
{
    int saved_errno = errno;
    unsigned expected = WATCHER_RUNNING;
    if (atomic_compare_exchange_strong(&watcher_state, &expected, WATCHER_STOPPING)) {
        if (self.thread)
            STORE(self.thread->awaits_watcher, true);
        watcher_send(WATCHER_STOP);
        join_thread();
        if (self.thread)
            STORE(self.thread->awaits_watcher, false);
    }
    errno = saved_errno;
}
