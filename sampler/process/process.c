#include "sampler/process/process.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "common/error.h"
#include "common/format/environment.h"
#include "common/programs/preload.h"
#include "common/programs/program_class.h"
#include "sampler/gpu/gpu.h"
#include "sampler/heap/sampling.h"
#include "sampler/process/filter.h"
#include "sampler/process/fork.h"
#include "sampler/process/go_runtime.h"
#include "sampler/process/launcher.h"
#include "sampler/process/library_calls.h"
#include "sampler/process/own_memory.h"
#include "sampler/process/presence.h"
#include "sampler/process/settings.h"
#include "sampler/process/timer.h"
#include "sampler/process/unsampled.h"
#include "sampler/signal/watcher_requests.h"
#include "sampler/watcher/inline_updates.h"
#include "sampler/watcher/metrics/overhead.h"
#include "sampler/watcher/spool/retention.h"
#include "sampler/watcher/spool/spool_file.h"
#include "sampler/watcher/watcher.h"
#include "sampler/wrap/characters.h"
#include "sampler/wrap/real.h"
#include "sampler/wrap/signals/crash.h"
#include "sampler/wrap/signals/signal_entry.h"
#include "sampler/wrap/signals/signals.h"

/* This lives on a page that the kernel clears in any child, even one made without fork(). */
static struct uninherited {
    struct spool *spool;
    struct spool_counts *_Atomic shared_counts;
    struct thread *main_thread;
    pid_t pid;
    atomic_bool has_stopped;
} nothing, *process = &nothing;

static atomic_bool is_in_sandbox; /* children inherit this, as they do the seccomp mode */

/* A child that shares our memory, as after vfork(), and has entered a sandbox of its own. It uses
 * the thread-local variables of the thread that made it. */
static THREAD_LOCAL struct {
    _Atomic pid_t pid;
    bool is_cleared_by_kernel; /* when the child execs or ends */
} sandboxed_child;

struct spool *process_spool(void)
{
    return process->spool;
}

bool process_is_sampled(void)
{
    return process->spool && !LOAD(process->has_stopped) && process->pid == getpid();
}

bool process_has_timers(void)
{
    return process_is_sampled() || fork_is_on_trial();
}

struct spool_counts *process_shared_counts(void)
{
    return LOAD(process->shared_counts);
}

void process_set_flag(enum spool_flag flag)
{
    if (process->spool)
        spool_set_flag(process->spool, flag);
}

void process_set_counting(bool on)
{
    if (!process->spool)
        return;
    if (on != (process_shared_counts() != NULL))
        characters_restart();
    STORE(process->shared_counts, on ? &spool->counts[1] : NULL);
    STORE(process->main_thread->open_call.counts, on ? &spool->counts[0] : NULL);
}

void process_restart_window(void)
{
    if (self.thread && self.thread != process->main_thread) {
        struct thread *former = process->main_thread;
        process->main_thread = self.thread;
        STORE(former->open_call.counts, NULL);
        STORE(former->open_call.may_time, false);
        STORE(former->class, THREAD_WORKER);
        STORE(self.thread->class, THREAD_MAIN);
    }
    presence_return();
    watcher_ask(WATCHER_RESTART_WINDOW);
}

void process_stop_sampling(const char *reason)
{
    fork_begin_if_busy();
    if (fork_is_on_trial()) {
        unsampled_note_successor(spool->header.executable, false, false);
        fork_give_up();
    }
    if (!process_is_sampled())
        return;
    int saved_errno = errno;
    spool_set_flag(spool, SPOOL_WAS_LEFT);
    watcher_ask(WATCHER_FLUSH);
    unsampled_note_successor(spool->header.executable, false, spool_file_exists());
    STORE(process->has_stopped, true);
    heap_stop();
    watcher_stop();
    timers_end();
    crash_stop_watching();
    process_set_counting(false);
    STORE(process->main_thread->open_call.may_time, false);
    if (spool_file_exists())
        launcher_tell_user("%s is not profiled from here on: %s", program_invocation_short_name,
                           reason);
    thread_detach();
    errno = saved_errno;
}

/* The sandbox may kill for getpid() too, so the kernel is asked to clear the note, unless the child
 * has its own use for that service. */
static void note_sandboxed_child(void)
{
    void *own_use = NULL;
    sandboxed_child.is_cleared_by_kernel = prctl(PR_GET_TID_ADDRESS, &own_use, 0L, 0L, 0L) == 0 &&
                                           !own_use &&
                                           syscall(SYS_set_tid_address, &sandboxed_child.pid) > 0;
    STORE(sandboxed_child.pid, getpid());
}

void process_enter_sandbox(void)
{
    if (process->pid && process->pid != getpid()) {
        crash_stop_watching();
        note_sandboxed_child();
        return;
    }
    process_stop_sampling(
        "it enters a seccomp mode that could kill it for the sampler's system calls");
    if (!process->spool)
        thread_detach(); /* a forked child still has our signal stack */
    crash_stop_watching();
    signal_entry_enter_sandbox();
    settings.blocks_signal_in_waits = false;
    STORE(is_in_sandbox, true);
}

bool process_is_in_sandbox(void)
{
    pid_t child = LOAD(sandboxed_child.pid);
    return LOAD(is_in_sandbox) ||
           (child && (sandboxed_child.is_cleared_by_kernel || child == getpid()));
}

void process_note_ending(enum spool_ending ending, int status)
{
    crash_await();
    bool is_final = ending != ENDING_NONE && ending != ENDING_EXEC;
    fork_begin_if_busy();
    if (is_final && fork_is_on_trial())
        unsampled_note_end(false, fork_started_ns());
    if (!(LOAD(process->has_stopped) || process_is_sampled()) ||
        spool->header.ending == ENDING_MPI_ABORT)
        return;
    spool->header.exit_status = status;
    SPOOL_PUBLISH(spool->header.ending, ending);
    if (LOAD(process->has_stopped))
        return;
    if (!retention_is_hopeless())
        watcher_ask(WATCHER_FLUSH | (ending == ENDING_NONE ? 0 : WATCHER_SETTLE_SPOOL));
    else if (is_final)
        unsampled_note_end(false, retention_started_ns());
}

bool process_has_file(void)
{
    return process_is_sampled() && spool_file_exists();
}

/* Whether to say that this process has no spool, for that reason. A directory that is gone means
 * that the step has ended. A system command that a sandbox keeps from writing would have had no
 * profile anyway, and a script may be reading its stderr. */
static bool is_worth_telling(int cause)
{
    bool is_sandboxed = (cause == EROFS || cause == EACCES) &&
                        program_classify((const char *)getauxval(AT_EXECFN)) != PROGRAM_OWN;
    return launcher_is_task() || (cause != ENOENT && !is_sandboxed);
}

static void on_process_exit(int status, void *unused)
{
    (void)unused;
    process_note_ending(ENDING_EXIT, status & 0xff);
    struct error error;
    if (process_is_sampled() && !(spool->header.flags & SPOOL_WAS_FORKED) &&
        spool_file_check(&error) < 0 && is_worth_telling(errno))
        message("%s is not profiled: %s", program_invocation_short_name, error.text);
}

bool process_forget_parent(void)
{
    bool was_kept = process->spool || (self.thread && LOAD(self.thread->state) != THREAD_FREE);
    *process = (struct uninherited){.pid = process_is_in_sandbox() ? 0 : getpid()};
    return was_kept;
}

void process_take_spool(struct thread *main_thread)
{
    *process = (struct uninherited){.spool = spool, .main_thread = main_thread, .pid = getpid()};
}

static int begin_sampling(const char *directory, struct error *error)
{
    settings_read();
    filter_probe();
    struct uninherited *page = own_memory_map(sizeof *page, -1);
    struct thread *thread;
    if (!page || threads_init() < 0 || !(thread = thread_claim(THREAD_MAIN, SIZE_MAX)))
        return error_set(error, errno, "cannot set the sampler up: %m");
    madvise(page, sizeof *page, MADV_WIPEONFORK);
    if (inline_updates_begin(directory, error) < 0)
        return -1;

    process = page;
    process_take_spool(thread);
    unsampled_begin();
    fork_follow_children();
    on_exit(on_process_exit, NULL);
    /* Most processes without a file are brief commands, which must start quickly. */
    if (signals_install_handler() && spool_file_exists())
        overhead_measure_signal();
    if (spool_file_exists())
        presence_return();
    thread_begin(thread);
    heap_begin(settings.samples_allocations);
    crash_watch();
    gpu_set_cuda_hook();
    watcher_ask(WATCHER_CATCH_UP);
    return 0;
}

/* Whoever starts a program judges its file, and says why it is not profiled. This judges it again
 * from inside, since it may have been started by a program that we could not enter. */
static bool can_be_harmless(void)
{
    enum preload_verdict verdict = preload_judge_surroundings(environ);
    if (verdict == PRELOAD_FINE && go_runtime_is_loaded()) {
        go_runtime_withhold_sampler();
        if (preload_judge("/proc/self/exe", NULL, environ) == PRELOAD_GO)
            return false;
        verdict = PRELOAD_GO;
    }
    if (verdict == PRELOAD_FINE)
        verdict = library_calls_find_inline() ? PRELOAD_INLINE : preload_judge_own_code();
    if (verdict == PRELOAD_INLINE)
        STORE(is_in_sandbox, true); /* its children may inherit a filter that we never see */
    if (verdict != PRELOAD_FINE)
        launcher_tell_user("%s is not profiled: %s", program_invocation_short_name,
                           preload_reason(verdict));
    return verdict == PRELOAD_FINE;
}

static void start_once(void)
{
    real_resolve_all();
    own_memory_make_room(0);
    const char *directory = getenv(ENV_SPOOL_DIRECTORY);
    if (!directory || !launcher_allows_sampling() || !can_be_harmless())
        return;
    struct error error;
    if (begin_sampling(directory, &error) < 0 && is_worth_telling(errno))
        message("%s is not profiled: %s", program_invocation_short_name, error.text);
}

__attribute__((constructor)) void process_start(void)
{
    static atomic_bool has_started;
    fork_begin_sampling();
    if (LOAD(has_started) || thread_id() != getpid() || atomic_exchange(&has_started, true))
        return;
    int saved_errno = errno;
    start_once();
    errno = saved_errno;
}
