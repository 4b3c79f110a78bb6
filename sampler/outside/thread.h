/* One thread of a watched process. The kernel's clocks say how long it ran and how long it waited,
 * and its samples only say where. */
#ifndef SAMPLER_OUTSIDE_THREAD_H
#define SAMPLER_OUTSIDE_THREAD_H

#include "sampler/outside/process.h"

enum {
    THREAD_SAMPLES_MAX = 16 /* between two updates */
};

struct thread {
    pid_t id;
    int schedule_fd;
    int io_fd;
    uint32_t row; /* in the record; NO_INDEX until it is first needed */
    bool has_worked;

    struct event event;
    unsigned rounds_to_skip; /* before the event is opened again */
    uint64_t samples_taken;
    bool has_run_python;

    /* The kernel's counters, and the time, as of the last update that charged anything. */
    struct proc_schedule schedule;
    struct proc_io io;
    uint64_t faults;
    int64_t charged_ns;
    int64_t charged_ready_ns;  /* of its time on a CPU or waiting for one */
    int64_t charged_system_ns; /* of its time in the kernel */
    int64_t io_claim_ns[2];    /* kernel time that earlier reads, and writes, may yet explain */
    int64_t last_wall_ns;      /* these three are what that update charged */
    int64_t last_ready_ns;
    int64_t last_cpu_ns;

    /* The latest samples stand for the thread's running until there are new ones. */
    struct whereabouts samples[THREAD_SAMPLES_MAX];
    unsigned sample_count;
    unsigned new_samples;
    struct whereabouts wait;
    bool is_still_in_wait;
    struct whereabouts last_mpi;
    uint32_t recent_mpi;           /* a bit for each of the last samples that was in MPI */
    struct whereabouts last_io[2]; /* reading, then writing */
};

/* One update of a process, which its threads add to. */
struct round {
    int64_t now;
    struct pace *pace;
    bool is_for_saving;      /* no time may be held back */
    bool has_entered_kernel; /* the process's time in the kernel has grown */
    int64_t readings[READING_COUNT];
};

bool thread_open(struct thread *thread, const struct process *process, pid_t id);
void thread_close(struct thread *thread);
void thread_begin_program(struct thread *thread, int64_t start_ns);

/* Charges its time up to the round. Fails if it has ended. */
bool thread_update(struct thread *thread, struct process *process, struct round *round);

/* Charges a thread that ended at about `now`, as if it had gone on as before. Returns the CPU time
 * that this assumes. */
int64_t thread_update_last(struct thread *thread, struct process *process, int64_t now);

/* The rest is in thread_sampling.c. */

/* Its row, which `stack` decides if it has none yet. `stack` may be NULL. */
uint32_t thread_row(struct thread *thread, struct process *process, const struct call_stack *stack);

/* Unwinds what the ring holds. `is_fresh` says that the last sample has only just been taken. */
void thread_take_samples(struct thread *thread, struct process *process, bool is_fresh);

/* Finds where the thread waits, if it does. */
enum proc_wait_result thread_look_at_wait(struct thread *thread, struct process *process);

/* Opens, closes or slows down its event. `switch_rate` is its context switches in a second. */
void thread_plan_sampling(struct thread *thread, struct process *process, const struct round *round,
                          int64_t switch_rate);

#endif
