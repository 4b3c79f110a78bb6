#include "sampler/outside/thread.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "sampler/outside/record/stacks.h"
#include "sampler/outside/units.h"

/* The kernel's counters can be this far behind for a thread that is ready to run. */
#define COUNTER_LAG_NS (10 * MILLISECOND)

/* System time is counted at ticks and shown in hundredths of a second, so it comes later still. */
#define SYSTEM_TIME_LAG_NS (20 * MILLISECOND)

/* The most kernel time that is put down to reading and writing. */
#define IO_NS_PER_CALL (20 * MICROSECOND)
#define IO_NS_PER_BYTE 2
#define NS_PER_FAULT (4 * MICROSECOND)

enum {
    NOTABLE_PART = 20,          /* of a round */
    MPI_SAMPLES_FOR_KERNEL = 2, /* among the last 32 */
    PERIODS_FOR_FIRST_SAMPLE = 4
};

/* A stretch of a thread's time, and how it divides. */
struct stretch {
    int64_t wall_ns;
    int64_t ready_ns; /* running, or waiting for a CPU */
    int64_t cpu_ns;
    int64_t io_ns[2]; /* the part of `ready_ns` that the kernel spent reading, and writing */
    int64_t mpi_ns;   /* and the part that it spent for MPI */
};

bool thread_open(struct thread *thread, const struct process *process, pid_t id)
{
    struct proc_stat stat = {.start_ns = process->start_ns};
    if (id != process->pid && !proc_stat_read_once(process->directory, id, &stat))
        return false;
    *thread = (struct thread){.id = id,
                              .schedule_fd = proc_open(process->directory, id, "schedstat"),
                              .io_fd = proc_open(process->directory, id, "io")};
    thread_begin_program(thread, MAX(stat.start_ns, process->start_ns));
    return true;
}

void thread_close(struct thread *thread)
{
    event_close(&thread->event);
    if (thread->schedule_fd >= 0)
        close(thread->schedule_fd);
    if (thread->io_fd >= 0)
        close(thread->io_fd);
}

void thread_begin_program(struct thread *thread, int64_t start_ns)
{
    thread->row = NO_INDEX;
    thread->charged_ns = start_ns;
    thread->recent_mpi = thread->sample_count = thread->new_samples = thread->rounds_to_skip = 0;
    thread->wait = thread->last_io[0] = thread->last_io[1] = (struct whereabouts){0};
    thread->is_still_in_wait = thread->has_run_python = false;
    thread->samples_taken = 0;
}

static void charge(struct thread *thread, struct process *process, struct whereabouts where,
                   int64_t ns, int64_t cpu_ns)
{
    record_charge(process->record, thread->row, where, thread->charged_ns - process->start_ns, ns,
                  cpu_ns);
    thread->charged_ns += ns;
}

static void note_sighting(struct record *record, struct whereabouts where)
{
    if (stack_is_somewhere_in_mpi(record, where.node))
        return;
    if (where.node != record->stall_node || !activity_is_mpi(where.activity)) {
        record->stall =
            (struct spool_stall){.longest_ns = MAX(record->stall.longest_ns, record->stall.ns)};
        record->stall_sightings = 0;
    }
    record->stall_node = activity_is_mpi(where.activity) ? where.node : 0;
    record->stall_sightings++;
}

/* Keeps track of where the main thread is, and of how long it has been in one MPI call. A call that
 * is made again and again looks the same, so only many sightings count. */
static void note_position(struct record *record, const struct thread *thread, int64_t wall_ns)
{
    uint32_t node = record->stall_node;
    for (unsigned i = 0; i < MIN(thread->new_samples, THREAD_SAMPLES_MAX); i++)
        note_sighting(record, thread->samples[i]);
    if (thread->is_still_in_wait && stack_is_known(record, thread->wait.node))
        note_sighting(record, thread->wait);
    if (node && node == record->stall_node)
        record->stall.ns += (uint64_t)wall_ns;
    struct whereabouts last = thread->is_still_in_wait || !thread->sample_count
                                  ? thread->wait
                                  : thread->samples[thread->sample_count - 1];
    record->header.last_node =
        record->stall_node && (activity_is_mpi(last.activity) || !stack_is_known(record, last.node))
            ? record->stall_node
            : last.node;
}

static void charge_stretch(struct thread *thread, struct process *process, struct stretch stretch)
{
    struct record *record = process->record;
    uint32_t row = thread_row(thread, process, NULL);
    int64_t left_ns = stretch.ready_ns - stretch.mpi_ns;
    charge(thread, process, thread->last_mpi, stretch.mpi_ns,
           share_of(stretch.mpi_ns, stretch.cpu_ns, stretch.ready_ns));
    for (int direction = 0; direction < 2; direction++) {
        int64_t ns = stretch.io_ns[direction];
        if (ns > 0)
            charge(thread, process,
                   thread->last_io[direction].node
                       ? thread->last_io[direction]
                       : stack_record_unseen(record, row, ACTIVITY_COMPUTE, io_call(direction)),
                   ns, share_of(ns, stretch.cpu_ns, stretch.ready_ns));
        left_ns -= ns;
    }
    for (unsigned i = 0, count = MAX(thread->sample_count, 1); left_ns > 0; i++) {
        int64_t ns = left_ns / (count - i);
        charge(thread, process,
               thread->sample_count ? thread->samples[i]
                                    : stack_record_unseen(record, row, ACTIVITY_COMPUTE, NULL),
               ns, share_of(ns, stretch.cpu_ns, stretch.ready_ns));
        left_ns -= ns;
    }
    if (stretch.wall_ns > stretch.ready_ns)
        charge(thread, process,
               thread->wait.node ? thread->wait
                                 : stack_record_unseen(record, row, ACTIVITY_SLEEP, NULL),
               stretch.wall_ns - stretch.ready_ns, 0);

    if (thread->id == process->pid)
        note_position(record, thread, stretch.wall_ns);
    thread->new_samples = 0;
    thread->charged_ready_ns += stretch.ready_ns;
    thread->last_wall_ns = stretch.wall_ns;
    thread->last_ready_ns = stretch.ready_ns;
    thread->last_cpu_ns = stretch.cpu_ns;
}

/* The most kernel time that reads (0) or writes (1) can account for in this stretch. The time of
 * the last calls may show only in a later one, so their claim lasts for a little more CPU time. */
static int64_t claim_for_io(struct thread *thread, const struct record *record,
                            const struct proc_io *moved, int direction, int64_t cpu_ns)
{
    int64_t new_ns = record->mpi_uses_sockets
                         ? (int64_t)moved->stored_bytes[direction] * IO_NS_PER_BYTE
                         : (int64_t)moved->calls[direction] * IO_NS_PER_CALL +
                               (int64_t)moved->bytes[direction] * IO_NS_PER_BYTE;
    int64_t claim_ns = new_ns + thread->io_claim_ns[direction];
    thread->io_claim_ns[direction] = clamp(claim_ns - cpu_ns, 0, SYSTEM_TIME_LAG_NS);
    return claim_ns;
}

/* A thread that ran for about a period without a sample was in the kernel, though its system time
 * may not show that yet. Returns how much of `wanted_ns` is charged ahead, and not again later. */
static int64_t advance_system_time(struct thread *thread, const struct proc_stat *stat,
                                   int64_t cpu_ns, int64_t wanted_ns)
{
    if (!thread->event.ring || thread->new_samples > 0 || cpu_ns < thread->event.period_ns * 3 / 4)
        return 0;
    int64_t ns =
        clamp(stat->system_ns + SYSTEM_TIME_LAG_NS - thread->charged_system_ns, 0, wanted_ns);
    thread->charged_system_ns += ns;
    return ns;
}

/* Where samples cannot see the kernel, its time is I/O as far as the thread's reads and writes can
 * account for it. Page faults go with the samples. In a thread that is often in MPI, the rest is
 * MPI's polling, yielding and copying. */
static void divide_kernel_time(struct stretch *stretch, struct thread *thread,
                               const struct record *record, const struct proc_stat *stat,
                               const struct proc_io *moved)
{
    int64_t kernel_ns = clamp(stat->system_ns - thread->charged_system_ns, 0, stretch->cpu_ns);
    int64_t fault_ns = (int64_t)(stat->faults - thread->faults) * NS_PER_FAULT;
    thread->charged_system_ns += kernel_ns;
    thread->faults = stat->faults;
    if (thread->sample_count && thread->event.sees_kernel)
        return;
    int64_t most_ns[2];
    for (int i = 0; i < 2; i++)
        most_ns[i] = claim_for_io(thread, record, moved, i, stretch->cpu_ns);
    int64_t io_ns = MIN(kernel_ns, most_ns[0] + most_ns[1]);
    io_ns += advance_system_time(thread, stat, stretch->cpu_ns,
                                 MIN(most_ns[0] + most_ns[1], stretch->cpu_ns) - io_ns);
    if (__builtin_popcount(thread->recent_mpi) >= MPI_SAMPLES_FOR_KERNEL)
        stretch->mpi_ns =
            share_of(MAX(kernel_ns - io_ns - fault_ns, 0), stretch->ready_ns, stretch->cpu_ns);
    io_ns = share_of(io_ns, stretch->ready_ns, stretch->cpu_ns);
    stretch->io_ns[0] = share_of(io_ns, most_ns[0], most_ns[0] + most_ns[1]);
    stretch->io_ns[1] = io_ns - stretch->io_ns[0];
}

static struct proc_io count_io(struct thread *thread, struct process *process, struct round *round)
{
    struct proc_io io, moved = {0};
    if (thread->io_fd < 0)
        thread->io_fd = proc_open(process->directory, thread->id, "io");
    if (!proc_io_read(thread->io_fd, &io))
        return moved;
    for (int i = 0; i < 2; i++) {
        moved.bytes[i] = io.bytes[i] - thread->io.bytes[i];
        moved.stored_bytes[i] = io.stored_bytes[i] - thread->io.stored_bytes[i];
        moved.calls[i] = io.calls[i] - thread->io.calls[i];
        process->record->io[i].calls += moved.calls[i];
    }
    process->record->io[0].bytes_received += moved.bytes[0];
    process->record->io[1].bytes_sent += moved.bytes[1];
    round->readings[READING_IO_READ] += (int64_t)moved.bytes[0];
    round->readings[READING_IO_WRITTEN] += (int64_t)moved.bytes[1];
    thread->io = io;
    return moved;
}

static void note_cpu(const struct thread *thread, struct process *process, uint32_t cpu,
                     int64_t ready_ns)
{
    struct spool_cpus *cpus = process->record->cpus;
    if (cpu >= SPOOL_CPUS || ready_ns == 0)
        return;
    uint64_t allowed[SPOOL_CPUS / 64];
    if (!cpus->demand_ns[cpu] &&
        sched_getaffinity(thread->id, sizeof allowed, (cpu_set_t *)(void *)allowed) == 0)
        for (size_t i = 0; i < SPOOL_CPUS / 64; i++)
            cpus->allowed[i] |= allowed[i];
    cpus->demand_ns[cpu] += (uint64_t)ready_ns;
}

/* The stretch of a thread that has run. Its own `stat` is read only if it can say something. */
static void add_running(struct stretch *stretch, struct thread *thread, struct process *process,
                        struct round *round)
{
    struct proc_stat stat = process->stat;
    struct proc_io moved = count_io(thread, process, round);
    bool is_busy = stretch->ready_ns > stretch->wall_ns / NOTABLE_PART;
    if (stat.threads > 1 && !((is_busy || round->has_entered_kernel) &&
                              proc_stat_read_once(process->directory, thread->id, &stat)))
        return;
    divide_kernel_time(stretch, thread, process->record, &stat, &moved);
    note_cpu(thread, process, stat.cpu, stretch->ready_ns);
    thread->has_worked |= is_busy;
}

/* Time is held back for a while, so that the first sample can stand for all of it. */
static bool awaits_first_sample(const struct thread *thread, int64_t ran_ns,
                                const struct round *round)
{
    return thread->sample_count == 0 && thread->event.ring &&
           ran_ns < PERIODS_FOR_FIRST_SAMPLE * MAX(thread->event.period_ns, round->pace->round_ns);
}

bool thread_update(struct thread *thread, struct process *process, struct round *round)
{
    struct proc_schedule schedule;
    thread_take_samples(thread, process, false);
    if (!proc_schedule_read(thread->schedule_fd, &schedule))
        return false;
    int64_t ran_ns = schedule.running_ns - thread->schedule.running_ns;
    int64_t queued_ns = schedule.queued_ns - thread->schedule.queued_ns;
    int64_t owed_ns = schedule.running_ns + schedule.queued_ns - thread->charged_ready_ns;
    struct stretch stretch = {.wall_ns = MAX(round->now - thread->charged_ns, 0)};

    thread->is_still_in_wait &= ran_ns == 0;
    if (!thread->is_still_in_wait && owed_ns + COUNTER_LAG_NS / 2 < stretch.wall_ns &&
        thread_look_at_wait(thread, process) == WAIT_NONE)
        owed_ns += COUNTER_LAG_NS;
    else if (!thread->wait.node)
        owed_ns += COUNTER_LAG_NS / 2;
    stretch.ready_ns = clamp(owed_ns, 0, stretch.wall_ns);
    stretch.cpu_ns = ran_ns ? share_of(stretch.ready_ns, ran_ns, ran_ns + queued_ns) : 0;

    bool is_busy = stretch.ready_ns > stretch.wall_ns / NOTABLE_PART;
    round->pace->busy_threads += is_busy;
    round->pace->needs_waits |=
        is_busy && stretch.wall_ns - stretch.ready_ns > stretch.wall_ns / NOTABLE_PART;
    if (ran_ns > 0)
        thread_plan_sampling(
            thread, process, round,
            share_of(schedule.turns - thread->schedule.turns, SECOND, stretch.wall_ns));
    if (is_busy && !round->is_for_saving && awaits_first_sample(thread, ran_ns, round))
        return true;

    if (ran_ns > 0)
        add_running(&stretch, thread, process, round);
    round->readings[READING_CPU_WAIT] += queued_ns;
    if (thread->id == process->pid)
        process->record->header.main_queued_ns += (uint64_t)queued_ns;
    thread->schedule = schedule;
    charge_stretch(thread, process, stretch);
    return true;
}

int64_t thread_update_last(struct thread *thread, struct process *process, int64_t now)
{
    thread_take_samples(thread, process, false);
    int64_t wall_ns = MAX(now - thread->charged_ns, 0);
    int64_t sampled_ns = thread->new_samples * thread->event.period_ns;
    struct stretch stretch = {
        .wall_ns = wall_ns,
        .ready_ns = share_of(wall_ns, thread->last_ready_ns, thread->last_wall_ns),
        .cpu_ns = share_of(wall_ns, thread->last_cpu_ns, thread->last_wall_ns)};
    /* A worker may have ended at any time since the last round, so only its samples can tell. */
    if (thread->id != process->pid)
        stretch.wall_ns = stretch.ready_ns = stretch.cpu_ns = MIN(sampled_ns, wall_ns);
    else if (thread->last_wall_ns == 0)
        stretch.ready_ns = stretch.cpu_ns = wall_ns;
    if (stretch.wall_ns > 0)
        charge_stretch(thread, process, stretch);
    return stretch.cpu_ns;
}
