#include "sampler/watcher/round.h"

#include <errno.h>

#include "sampler/identity.h"
#include "sampler/signal/handler.h"
#include "sampler/watcher/cells.h"
#include "sampler/watcher/metrics.h"
#include "sampler/watcher/modules.h"
#include "sampler/watcher/spool_file.h"
#include "sampler/watcher/stack_tree.h"
#include "sampler/watcher/timeline.h"
#include "sampler/watcher/watcher.h"
#include "sampler/wrap/call.h"

#define BRIEF_NS SECOND

static bool is_window_open;
static int64_t metrics_due;

static bool has_storage(void)
{
    return !(spool->header.flags & SPOOL_STORAGE_FULL);
}

static void open_window(void)
{
    struct spool_header *header = &spool->header;
    header->window_start_ns = (uint64_t)clock_ns(CLOCK_REALTIME);
    header->samples = header->samples_dropped = header->samples_truncated = 0;
    header->threads = (uint32_t)larger(1, threads_peak(true));
    memset(spool->counts, 0, sizeof spool->counts);
    timeline_restart();
    cells_restart();
    metrics_restart();
    ledgers_restart(now_ns());
    is_window_open = true;
}

int rounds_begin(const char *directory, struct error *error)
{
    if (spool_file_create(directory, error) < 0)
        return -1;
    identity_describe(&spool->header);
    calls_describe(spool);
    modules_refresh();
    stack_tree_init();
    open_window();
    if (has_storage())
        return spool_file_publish(error);
    spool_file_remove();
    return error_set(error, ENOSPC, "cannot create a spool in %s: %m", directory);
}

static bool visit_threads(bool everything)
{
    bool is_busy = false;
    for (unsigned i = 0; i < threads_count(); i++) {
        struct thread *thread = threads_at(i);
        unsigned state = thread ? LOAD(thread->state) : THREAD_FREE;
        if (state != THREAD_LIVE && state != THREAD_ENDED)
            continue;
        bool is_leaving = state == THREAD_ENDED && LOAD(thread->class) != THREAD_MAIN;
        if (is_window_open && has_storage())
            is_busy |= ledger_settle(thread, now_ns(), everything || is_leaving);
        else
            ledger_follow(thread);
        if (is_leaving)
            STORE(thread->state, THREAD_FREE);
    }
    return is_busy;
}

/* A script may run thousands of small commands, and nobody wants their profiles. */
static void remove_if_brief(void)
{
    const struct spool_header *header = &spool->header;
    if (!(header->flags & SPOOL_IS_TASK) && header->mpi_state == MPI_STATE_UNUSED &&
        header->window_ns < BRIEF_NS && spool_directory_is_crowded())
        spool_file_remove();
}

bool round_run(unsigned requests)
{
    if (modules_refresh())
        STORE(ring_for_unknown_code, true);
    bool everything = requests & (WATCHER_SETTLE | WATCHER_CLOSE_WINDOW | WATCHER_STOP);
    bool is_busy = visit_threads(everything);

    if (is_window_open && has_storage()) {
        spool->header.threads = (uint32_t)larger(1, threads_peak(false));
        if (everything) {
            metrics_finish();
        } else if (now_ns() >= metrics_due) {
            metrics_update();
            metrics_due =
                now_ns() + smaller((int64_t)SPOOL_FIRST_SLOT_NS << timeline_level(), SECOND / 4);
        }
    }
    if ((requests & WATCHER_OPEN_WINDOW) && has_storage()) {
        open_window();
        visit_threads(false);
    }
    if (requests & WATCHER_CLOSE_WINDOW)
        is_window_open = false;
    if (requests & WATCHER_REMOVE_IF_BRIEF)
        remove_if_brief();
    return is_busy;
}
