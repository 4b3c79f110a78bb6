#include "sampler/watcher/inline_updates.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "sampler/heap/allocator.h"
#include "sampler/process/presence.h"
#include "sampler/process/process.h"
#include "sampler/signal/code_map.h"
#include "sampler/signal/handler.h"
#include "sampler/signal/watcher_requests.h"
#include "sampler/watcher/spool/spool_file.h"
#include "sampler/watcher/stacks/modules.h"
#include "sampler/watcher/update.h"
#include "sampler/wrap/real.h"

#define UPDATE_SPACING_NS (40 * MILLISECOND)

enum {
    UPDATE_STACK_BYTES = 32 * 1024,
    START_FRAMES = 3 /* _start, and the C library's frames between it and main() */
};

static int64_t update_due_ns;
static uintptr_t next_calloc; /* `calloc` is the executable's if it has one, or else our wrapper */

/* A coroutine's stack, or a small thread's, may be too small for an update. */
static bool has_stack_room(const struct thread *thread)
{
    uintptr_t sp = (uintptr_t)__builtin_frame_address(0);
    uintptr_t low =
        thread_owns_address(thread, sp) ? thread->stack_low : (uintptr_t)self.signal_stack.ss_sp;
    return sp - low >= UPDATE_STACK_BYTES &&
           (thread_owns_address(thread, sp) || sp - low < self.signal_stack.ss_size);
}

bool inline_updates_have_room(void)
{
    return self.thread && has_stack_room(self.thread);
}

static void schedule_update(void)
{
    update_due_ns = now_ns() + update_spacing_ns(UPDATE_SPACING_NS);
}

static void close_files(void)
{
    spool_file_close();
    memory_release_thread();
}

/* `may_scan` says that the calling thread is not in the middle of taking the loader's lock. */
static void update(unsigned requests, bool may_scan)
{
    struct thread *thread = self.thread;
    if (!process_is_sampled() || threads_alive() > 1 || (thread && !has_stack_room(thread)))
        return;
    int saved_errno = errno;
    uint64_t mask;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &(uint64_t){UINT64_MAX}, &mask, sizeof mask);
    if (atomic_compare_exchange_strong(&watcher_state, &(unsigned){WATCHER_ABSENT},
                                       WATCHER_SUBSTITUTED)) {
        int64_t started_cpu = clock_ns(CLOCK_THREAD_CPUTIME_ID);
        if (thread)
            STORE(thread->awaits_watcher, true);
        if (memory_kernel_refuses())
            memory_prepare_thread();
        if (may_scan && _r_debug.r_state == RT_CONSISTENT && modules_refresh())
            STORE(wake_on_unknown_code, true);
        update_run(requests);
        close_files();
        if (thread)
            STORE(thread->awaits_watcher, false);
        atomic_fetch_add(&handler_cost_ns, clock_ns(CLOCK_THREAD_CPUTIME_ID) - started_cpu);
        STORE(watcher_state, WATCHER_ABSENT);
    }
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
    errno = saved_errno;
}

static void ask(unsigned requests)
{
    /* A flush can come from the program's own signal handler, through _exit() or abort(). */
    if (self.thread || (requests & WATCHER_SETTLE_SPOOL))
        update(requests, !(requests & WATCHER_FLUSH));
}

/* Whether this address is in code that may hold, or be taking, a lock that the loader or
 * pthread_create() needs. The vDSO is included because signal handlers can return through it. */
static bool is_runtime_code(uintptr_t address)
{
    const uintptr_t landmarks[] = {(uintptr_t)pthread_mutex_lock,
                                   (uintptr_t)dl_iterate_phdr,
                                   (uintptr_t)calloc,
                                   next_calloc,
                                   (uintptr_t)is_runtime_code,
                                   _r_debug.r_brk,
                                   getauxval(AT_SYSINFO_EHDR)};
    int range = code_map_find(address);
    for (size_t i = 0; range >= 0 && i < sizeof landmarks / sizeof *landmarks; i++)
        if (code_map_find(landmarks[i]) == range)
            return true;
    return false;
}

/* With no frame of the C library, the loader or the allocator on its stack, the thread was stopped
 * where the program could itself have called pthread_create(). */
static bool can_create_thread(const struct thread *thread, const struct sample *sample)
{
    if (sample->call != CALL_NONE || (sample->flags & SAMPLE_TRUNCATED))
        return false;
    for (unsigned i = 0; i + START_FRAMES < sample->depth; i++)
        if (is_runtime_code(thread->stack.frames[i]))
            return false;
    return sample->depth > START_FRAMES;
}

static void after_sample(struct thread *thread, const struct sample *sample, bool is_urgent,
                         bool is_in_unknown_code)
{
    bool is_due = now_ns() >= update_due_ns;
    if (is_due || is_urgent || is_in_unknown_code) {
        bool is_outside_runtime =
            sample->call == CALL_NONE && !is_runtime_code(thread->stack.frames[0]);
        bool may_scan = is_outside_runtime || (is_in_unknown_code && sample->call != CALL_NONE);
        update(WATCHER_CATCH_UP, may_scan);
        schedule_update();
        if (is_due)
            STORE(wake_on_unknown_code, true);
    }
    if (spool_file_exists() && presence_is_due() && can_create_thread(thread, sample))
        presence_return();
}

static void substitute_for_watcher(void)
{
    schedule_update();
    STORE(wake_on_unknown_code, true);
    watcher_substitute = (struct watcher_substitute){ask, after_sample};
}

bool inline_updates_begin_in_child(pid_t parent, int64_t forked_ns)
{
    memory_prepare_thread();
    bool has_begun = update_init_in_child(parent, forked_ns);
    close_files();
    if (has_begun)
        substitute_for_watcher();
    return has_begun;
}

int inline_updates_begin(const char *directory, struct error *error)
{
    next_calloc = (uintptr_t)allocator_next("calloc");
    memory_prepare_thread();
    int result = update_init(directory, error);
    int code = errno;
    close_files();
    errno = code;
    if (result < 0)
        return -1;
    substitute_for_watcher();
    return 0;
}
