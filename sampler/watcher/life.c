#include "sampler/watcher/life.h"

#include <stdlib.h>
#include <string.h>

#include "sampler/process/reaping.h"
#include "sampler/signal/handler.h"
#include "sampler/signal/watcher_requests.h"
#include "sampler/watcher/proc_files.h"
#include "sampler/watcher/spool/spool_file.h"
#include "sampler/watcher/stacks/stack_tree.h"
#include "sampler/watcher/stacks/thread_rows.h"
#include "sampler/watcher/window.h"
#include "sampler/wrap/signals/crash.h"

#define SHORTEST_STOP_NS (250 * MILLISECOND)
#define QUEUE_READ_SPACING_NS SECOND

static bool main_has_left(void)
{
    for (unsigned i = 0; i < threads_count(); i++) {
        struct thread *thread = threads_at(i);
        if (thread && LOAD(thread->state) >= THREAD_LIVE && thread_is(thread, THREAD_MAIN))
            return LOAD(thread->state) == THREAD_ENDED && threads_alive() > 0;
    }
    return false;
}

void life_update(void)
{
    spool->header.seen_ns = (uint64_t)clock_ns(CLOCK_REALTIME);
    if (main_has_left())
        spool_set_flag(spool, SPOOL_MAIN_LEFT);
    reaping_record_pending();
    const struct crash *crash = crash_seen();
    if (!crash)
        return;
    struct sample sample = {.call = CALL_NONE,
                            .file = FILE_NONE,
                            .depth = (uint16_t)crash->stack.depth,
                            .flags = crash->is_truncated ? SAMPLE_TRUNCATED : 0};
    uint32_t top = crash->thread ? thread_row_node(crash->thread) : STACK_TREE_ROOT;
    spool->header.last_node = stack_tree_add(top, &sample, crash->stack.frames);
    spool_set_flag(spool, SPOOL_CRASH_SEEN);
}

/* How long the calling thread has waited for a CPU, or -1 if the kernel does not say. */
static int64_t own_queued_ns(void)
{
    char text[96];
    const char *field =
        proc_read("/proc/thread-self/schedstat", text, sizeof text) > 0 ? strchr(text, ' ') : NULL;
    return field ? strtoll(field, NULL, 10) : -1;
}

void life_sleep(unsigned wakeups, int64_t pause_ns)
{
    /* A late wake-up on a crowded CPU is no stop. The wait for a CPU is read only now and then, so
     * a stop is counted short by the waits of up to a second before it. */
    static THREAD_LOCAL int64_t queued_ns, queued_read_ns;
    int64_t started = now_ns();
    if (started - queued_read_ns > QUEUE_READ_SPACING_NS) {
        queued_ns = own_queued_ns();
        queued_read_ns = started;
    }
    futex_wait(&watcher_wakeups, wakeups, pause_ns);
    int64_t late_ns = now_ns() - started - pause_ns;
    if (late_ns < SHORTEST_STOP_NS || queued_ns < 0)
        return;
    late_ns -= larger(0, own_queued_ns() - queued_ns);
    if (late_ns >= SHORTEST_STOP_NS && window_is_recording())
        spool->header.stopped_ns += (uint64_t)(late_ns + pause_ns / 2);
}
