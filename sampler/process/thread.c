#include "sampler/process/thread.h"

#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "common/programs/memory_limits.h"
#include "sampler/process/loader.h"
#include "sampler/process/own_memory.h"
#include "sampler/process/process.h"
#include "sampler/process/timer.h"
#include "sampler/signal/watcher_requests.h"
#include "sampler/watcher/proc_files.h"
#include "sampler/watcher/watcher.h"
#include "sampler/wrap/signals/signals.h"

enum {
    GUARD_BYTES = 64 * 1024,
    ENDED_BEFORE_WAKING = 16,
    THREAD_CONTROL_BYTES = 8192 /* more than glibc keeps above pthread_self() */
};

enum {
    SIGNAL_STACK_BYTES = 128 << 10,
    HANDLER_BYTES = 64 << 10 /* for our handler, when it interrupts one of the program's */
};

/* The size assumed when the stack has no limit. Nothing else is mapped this close to it. */
#define LARGEST_FIRST_STACK (UINT64_C(64) << 30)

extern void *__libc_stack_end; /* NOLINT(bugprone-reserved-identifier): glibc's name */

static _Atomic(struct thread *) records[THREADS_MAX];
static atomic_uint record_count;
static atomic_uint alive;         /* claimed or live */
static atomic_uint program_alive; /* live, and not helpers */
static atomic_uint program_peak;
static atomic_uint ended;
static pthread_key_t ending_key;
static size_t local_bytes;
static size_t bytes_above_thread = THREAD_CONTROL_BYTES;

unsigned threads_count(void)
{
    return (unsigned)smaller(LOAD(record_count), THREADS_MAX);
}

struct thread *threads_at(unsigned index)
{
    return LOAD(records[index]);
}

unsigned threads_peak(bool restart)
{
    if (restart)
        STORE(program_peak, LOAD(program_alive));
    return LOAD(program_peak);
}

unsigned threads_alive(void)
{
    return LOAD(alive);
}

/* Whether memory that is mapped but never touched can make the program's own mappings fail. */
static bool address_space_is_limited(void)
{
    static atomic_int overcommit_mode; /* a digit, or 0 until it has been read */
    if (!LOAD(overcommit_mode) && threads_count() > 0) {
        char text[4];
        STORE(overcommit_mode,
              proc_read("/proc/sys/vm/overcommit_memory", text, sizeof text) > 0 ? text[0] : '0');
    }
    return LOAD(overcommit_mode) == '2' || memory_limits_lowest() != UINT64_MAX;
}

/* Returns the memory above the guard pages. Only the pages that get used take memory. */
static char *map_guarded(size_t size)
{
    char *start = own_memory_map(GUARD_BYTES + size, -1);
    if (!start)
        return NULL;
    mprotect(start, GUARD_BYTES, PROT_NONE);
    return start + GUARD_BYTES;
}

/* Maps the signal stack, then the record. */
static struct thread *map_record(void)
{
    char *start = map_guarded(SIGNAL_STACK_BYTES + sizeof(struct thread));
    if (!start)
        return NULL;
    struct thread *thread = (struct thread *)(start + SIGNAL_STACK_BYTES);
    madvise(thread, sizeof *thread, MADV_WIPEONFORK);
    return thread;
}

struct address_range thread_mapping(unsigned index)
{
    const struct thread *thread = threads_at(index);
    if (!thread)
        return (struct address_range){0};
    return (struct address_range){(uintptr_t)thread - SIGNAL_STACK_BYTES - GUARD_BYTES,
                                  (uintptr_t)(thread + 1)};
}

static void unmap_grown_signal_stack(void)
{
    if ((char *)self.signal_stack.ss_sp + self.signal_stack.ss_size != (char *)self.thread)
        own_memory_unmap((char *)self.signal_stack.ss_sp - GUARD_BYTES,
                         GUARD_BYTES + self.signal_stack.ss_size);
}

/* The kernel must not have the present stack set, because this may unmap it. */
static void grow_signal_stack(size_t bytes)
{
    if (bytes > PTRDIFF_MAX / 2 || (bytes += HANDLER_BYTES) <= self.signal_stack.ss_size)
        return;
    char *start = address_space_is_limited() ? NULL : map_guarded(bytes);
    if (start) {
        unmap_grown_signal_stack();
        self.signal_stack = (stack_t){.ss_sp = start, .ss_size = bytes};
    }
}

void thread_stand_in_for_signal_stack(stack_t theirs)
{
    if (theirs.ss_flags & SS_DISABLE)
        theirs = (stack_t){.ss_flags = SS_DISABLE};
    else if (theirs.ss_sp == self.signal_stack.ss_sp)
        return; /* the program has put back what a signal's context showed it */
    grow_signal_stack(theirs.ss_size);
    if (theirs.ss_size <= self.signal_stack.ss_size &&
        syscall(SYS_sigaltstack, &self.signal_stack, NULL) == 0)
        self.hidden_signal_stack = theirs;
}

static struct thread *reuse_record(void)
{
    for (unsigned i = 0; i < threads_count(); i++) {
        struct thread *thread = threads_at(i);
        unsigned expected = THREAD_FREE;
        if (thread && LOAD(thread->state) == THREAD_FREE &&
            atomic_compare_exchange_strong(&thread->state, &expected, THREAD_CLAIMED)) {
            thread->index = i; /* a fork clears it */
            memset(&thread->open_call, 0, sizeof thread->open_call);
            memset(&thread->class, 0,
                   offsetof(struct thread, stack) - offsetof(struct thread, class));
            return thread;
        }
    }
    return NULL;
}

static struct thread *add_record(void)
{
    unsigned index = threads_count() < THREADS_MAX ? atomic_fetch_add(&record_count, 1) : UINT_MAX;
    struct thread *thread = index < THREADS_MAX ? map_record() : NULL;
    if (thread) {
        thread->index = index;
        STORE(thread->state, THREAD_CLAIMED);
        STORE(records[index], thread);
    }
    return thread;
}

void thread_read_own_name(char name[THREAD_NAME_BYTES])
{
    syscall(SYS_prctl, PR_GET_NAME, name);
}

struct thread *thread_claim(enum thread_class class, size_t stack_bytes)
{
    struct thread *thread = reuse_record();
    if (!thread && !(thread = add_record())) {
        process_set_flag(SPOOL_THREADS_FULL);
        return NULL;
    }
    STORE(thread->class, class);
    thread->stack_bytes = stack_bytes;
    thread->blocks_signal = self.blocks_signal;
    if (self.thread && self.thread->routine)
        memcpy(thread->process_name, self.thread->process_name, THREAD_NAME_BYTES);
    else
        thread_read_own_name(thread->process_name);
    atomic_fetch_add(&alive, 1);
    return thread;
}

void thread_release(struct thread *thread)
{
    atomic_fetch_sub(&alive, 1);
    STORE(thread->state, THREAD_FREE);
}

static void find_stack(struct thread *thread)
{
    size_t size = thread->stack_bytes;
    if (thread->id == getpid()) {
        struct rlimit limit = {0};
        getrlimit(RLIMIT_STACK, &limit);
        thread->stack_high = (uintptr_t)__libc_stack_end;
        size = limit.rlim_cur < LARGEST_FIRST_STACK ? limit.rlim_cur : LARGEST_FIRST_STACK;
    } else {
        /* Not pthread_getattr_np(): it would allocate, and so give the thread a malloc arena. */
        thread->stack_high = (uintptr_t)pthread_self();
        size = size > bytes_above_thread ? size - bytes_above_thread : 0;
    }
    thread->stack_low = thread->stack_high - size;
}

static void prepare_signal(const struct thread *thread)
{
    stack_t present;
    self.hidden_signal_stack.ss_flags = SS_DISABLE;
    self.signal_stack =
        (stack_t){.ss_sp = (char *)thread - SIGNAL_STACK_BYTES, .ss_size = SIGNAL_STACK_BYTES};
    if (syscall(SYS_sigaltstack, NULL, &present) == 0)
        thread_stand_in_for_signal_stack(present);
    self.blocks_signal = signals_set_blocked(false) || thread->blocks_signal;
}

void thread_begin(struct thread *thread)
{
    int saved_errno = errno;
    thread->id = thread_id();
    thread->handle = (uintptr_t)pthread_self();
    find_stack(thread);
    thread->started_ns = now_ns();
    thread->started_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    self.thread = thread;
    pthread_setspecific(ending_key, thread);
    prepare_signal(thread);

    if (!thread_is(thread, THREAD_HELPER)) {
        unsigned count = atomic_fetch_add(&program_alive, 1) + 1;
        unsigned peak = LOAD(program_peak);
        while (count > peak && !atomic_compare_exchange_weak(&program_peak, &peak, count))
            ;
    }
    timer_begin(thread);
    STORE(thread->state, THREAD_LIVE);
    errno = saved_errno;
}

void thread_begin_in_child(struct thread_place place, int64_t forked_ns)
{
    struct thread *thread = self.thread;
    thread->index = place.index;
    thread->id = getpid();
    thread->handle = (uintptr_t)pthread_self();
    thread->stack_low = place.stack_low;
    thread->stack_high = place.stack_high;
    thread->started_ns = forked_ns;
    STORE(thread->class, THREAD_MAIN);
    STORE(thread->state, THREAD_LIVE);
    STORE(alive, 1);
    STORE(program_alive, 1);
    timers_begin_in_child(thread);
}

void threads_forget_parent(void)
{
    for (unsigned i = 0; i < threads_count(); i++) {
        struct thread *thread = threads_at(i);
        if (thread) {
            memset(thread, 0, offsetof(struct thread, stack));
            STORE(thread->ring.read, LOAD(thread->ring.written));
        }
    }
}

void thread_detach(void)
{
    if (!self.thread)
        return;
    if (self.blocks_signal)
        signals_set_blocked(true);
    stack_t present;
    if (syscall(SYS_sigaltstack, NULL, &present) == 0 &&
        (present.ss_sp != self.signal_stack.ss_sp ||
         syscall(SYS_sigaltstack, &self.hidden_signal_stack, NULL) == 0))
        unmap_grown_signal_stack();
    self.thread = NULL;
}

void thread_end(void)
{
    struct thread *thread = self.thread;
    if (!thread || LOAD(thread->state) != THREAD_LIVE)
        return; /* detached, or in a child that is not sampled */
    timer_end(thread);
    /* A probe can still come, and the program's signal stack may be too small for it, or freed. */
    if (!(self.hidden_signal_stack.ss_flags & SS_DISABLE))
        signals_set_blocked(true);
    thread_detach();
    thread_read_own_name(thread->last_name);
    thread->ended_ns = now_ns();
    thread->ended_cpu_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (!thread_is(thread, THREAD_HELPER))
        atomic_fetch_sub(&program_alive, 1);
    STORE(thread->state, THREAD_ENDED);

    /* The watcher must not be the last thread: the process would never end. */
    if (atomic_fetch_sub(&alive, 1) == 1)
        watcher_stop();
    else if (atomic_fetch_add(&ended, 1) % ENDED_BEFORE_WAKING == ENDED_BEFORE_WAKING - 1)
        watcher_wake();
}

static void end_thread(void *record)
{
    (void)record;
    thread_end();
}

static int add_thread_local_size(struct dl_phdr_info *info, size_t size, void *total)
{
    (void)size;
    for (int i = 0; i < info->dlpi_phnum; i++)
        if (info->dlpi_phdr[i].p_type == PT_TLS)
            *(size_t *)total += info->dlpi_phdr[i].p_memsz + info->dlpi_phdr[i].p_align;
    return 0;
}

size_t threads_local_bytes(void)
{
    return local_bytes;
}

int threads_init(void)
{
    loader_scan(add_thread_local_size, &local_bytes);
    if (TLS_IS_ABOVE_THREAD)
        bytes_above_thread += threads_local_bytes();
    errno = pthread_key_create(&ending_key, end_thread);
    return errno ? -1 : 0;
}
