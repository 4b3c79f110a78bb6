#include "sampler/watcher/update.h"

#include <errno.h>

#include "sampler/gpu/gpu.h"
#include "sampler/process/identity.h"
#include "sampler/process/unsampled.h"
#include "sampler/signal/watcher_requests.h"
#include "sampler/watcher/life.h"
#include "sampler/watcher/marks/collect.h"
#include "sampler/watcher/metrics/held_memory.h"
#include "sampler/watcher/metrics/metrics.h"
#include "sampler/watcher/spool/retention.h"
#include "sampler/watcher/spool/spool_file.h"
#include "sampler/watcher/spool/timeline.h"
#include "sampler/watcher/stacks/modules.h"
#include "sampler/watcher/stacks/openmp.h"
#include "sampler/watcher/stacks/stack_tree.h"
#include "sampler/watcher/time/thread_time.h"
#include "sampler/watcher/window.h"
#include "sampler/wrap/call.h"
#include "sampler/wrap/characters.h"

#define LEAST_SPACING_NS (10 * MILLISECOND)

enum {
    WINDOW_PER_SPACING = 64
};

static PER_PROCESS int64_t metrics_due;

int update_init(const char *directory, struct error *error)
{
    if (spool_file_init(directory, error) < 0)
        return -1;
    identity_describe(&spool->header);
    if (!retention_init(now_ns()))
        return error_set(error, errno, "cannot create a spool in %s: %m", directory);
    calls_describe(spool);
    modules_refresh();
    stack_tree_init();
    window_init();
    if (retention_keeps())
        spool_file_create(false);
    return spool_file_check(error);
}

bool update_init_in_child(pid_t parent, int64_t forked_ns)
{
    if (!spool_file_restart())
        return false;
    identity_describe(&spool->header);
    spool->header.flags = SPOOL_WAS_FORKED;
    spool->header.parent_pid = (uint32_t)parent;
    spool->header.process_start_ns -= (uint64_t)(now_ns() - forked_ns);
    if (!retention_init(forked_ns))
        return false;
    calls_describe(spool);
    modules_restart();
    stack_tree_init();
    thread_times_forget_all();
    window_init_in_child(forked_ns);
    return true;
}

static bool visit_threads(bool everything, bool is_exiting)
{
    bool is_busy = false;
    uint32_t openmp_threads = 1;
    for (unsigned i = 0; i < threads_count(); i++) {
        struct thread *thread = threads_at(i);
        unsigned state = thread ? LOAD(thread->state) : THREAD_FREE;
        if (state != THREAD_LIVE && state != THREAD_ENDED)
            continue;
        bool is_leaving = state == THREAD_ENDED && !thread_is(thread, THREAD_MAIN);
        regions_collect(thread, is_leaving || is_exiting);
        if (window_is_recording())
            is_busy |= thread_time_update(thread, now_ns(), everything || is_leaving);
        else
            thread_time_skip(thread);
        openmp_threads += state == THREAD_LIVE && thread_time_of(thread)->is_openmp_worker;
        if (is_leaving) {
            thread_time_forget(thread);
            STORE(thread->state, THREAD_FREE);
        }
    }
    if (openmp_has_run() && openmp_threads > spool->header.openmp_threads)
        spool->header.openmp_threads = openmp_threads;
    return is_busy;
}

static void store_spool(unsigned requests)
{
    bool is_ending = requests & WATCHER_SETTLE_SPOOL;
    bool is_kept = is_ending ? retention_keeps_at_end() : retention_keeps();
    if (is_kept)
        spool_file_create(is_ending);
    else if (is_ending)
        spool_file_remove();
    unsampled_update(is_kept, requests & WATCHER_FLUSH);
    if (is_ending && spool->header.ending != ENDING_EXEC)
        unsampled_note_end(spool_file_exists(), retention_started_ns());
    if (requests & WATCHER_RESERVE_ALL)
        spool_reserve_all();
    spool_file_save(requests != WATCHER_CATCH_UP);
}

static void update_metrics(bool everything)
{
    spool->header.threads = (uint32_t)larger(1, threads_peak(false));
    if (everything) {
        metrics_update(true);
    } else if (now_ns() >= metrics_due) {
        metrics_update(false);
        metrics_due =
            now_ns() + smaller((int64_t)SPOOL_FIRST_SLOT_NS << timeline_level(), SECOND / 4);
    }
}

bool update_run(unsigned requests)
{
    int64_t now = now_ns();
    bool everything =
        (requests & (WATCHER_FLUSH | WATCHER_STOP)) || window_will_change(requests, now);
    bool is_busy = visit_threads(everything, requests & WATCHER_SETTLE_SPOOL);
    custom_metrics_collect();
    mark_faults_collect();
    characters_count();
    if (window_is_recording())
        update_metrics(everything);
    if (window_update(requests, now))
        visit_threads(false, false);
    held_memory_update(now);
    gpu_update();
    life_update();
    store_spool(requests);
    return is_busy;
}

int64_t update_spacing_ns(int64_t longest_ns)
{
    if (!spool_file_exists())
        return longest_ns;
    int64_t spacing_ns = (int64_t)spool->header.window_ns / WINDOW_PER_SPACING;
    return larger(LEAST_SPACING_NS, smaller(spacing_ns, longest_ns));
}
