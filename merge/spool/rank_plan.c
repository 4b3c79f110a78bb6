#include "merge/spool/rank_plan.h"

#include <signal.h>
#include <sys/param.h>

static uint32_t busiest_process(const struct rank_plan *plan)
{
    uint32_t busiest = 0;
    for (uint32_t i = 1; i < plan->count; i++)
        if (plan->processes[i].cpu_ns > plan->processes[busiest].cpu_ns)
            busiest = i;
    return busiest;
}

/* MPI comes first. Among idle programs, CPU time is only the noise of starting. */
static bool outweighs(const struct process *a, const struct process *b)
{
    if (process_uses_mpi(a) != process_uses_mpi(b))
        return process_uses_mpi(a);
    if (MAX(a->cpu_ns, b->cpu_ns) >= NOTABLE_CPU_NS)
        return a->cpu_ns > b->cpu_ns;
    if ((a->class == PROGRAM_OWN) != (b->class == PROGRAM_OWN))
        return a->class == PROGRAM_OWN;
    return process_window_ns(a) > process_window_ns(b);
}

/* The heaviest of the processes that lead throughout; there is always one. */
static uint32_t chief_lead(const struct rank_plan *plan)
{
    uint32_t chief = NO_INDEX;
    for (uint32_t i = 0; i < plan->count; i++)
        if (plan->leads.roles[i] == ROLE_LEADS &&
            (chief == NO_INDEX || outweighs(&plan->processes[i], &plan->processes[chief])))
            chief = i;
    return chief;
}

static bool does_much_work(const struct rank_plan *plan, uint32_t index)
{
    bool is_in_burst = plan->leads.has_burst && plan->leads.roles[index] == ROLE_WORKS;
    return plan->processes[index].cpu_ns >=
           (is_in_burst ? LEAST_WORK_NS : plan->leads.major_cpu_ns);
}

/* The nearest common ancestor of the chief and of the others that do much of the work. A rank with
 * MPI goes by those that lead. */
static uint32_t starter_of_work(const struct rank_plan *plan, uint32_t chief)
{
    bool uses_mpi = process_uses_mpi(&plan->processes[chief]);
    uint32_t *counts = memory_zeroed(plan->count, sizeof *counts), total = 0;
    for (uint32_t i = 0; i < plan->count; i++) {
        counts[i] = i == chief || (uses_mpi ? rank_plan_leads(plan, i) : does_much_work(plan, i));
        total += counts[i];
    }
    uint32_t index = (uint32_t)plan->count - 1;
    for (; counts[index] < total; index--)
        counts[plan->processes[index].parent] += counts[index];
    free(counts);
    return index;
}

static void name_rank(struct rank_plan *plan, uint32_t chief)
{
    uint32_t busiest = busiest_process(plan);
    bool has_work = plan->processes[busiest].cpu_ns >= NOTABLE_CPU_NS || plan->leads.has_burst;
    plan->program = plan->command = starter_of_work(plan, chief);
    if (process_uses_mpi(&plan->processes[chief]))
        plan->program = chief;
    else if (plan->processes[plan->command].class == PROGRAM_SHELL)
        plan->program = has_work ? busiest : chief;
}

const struct process *rank_plan_after_all_execs(const struct rank_plan *plan, uint32_t index)
{
    while (plan->processes[index].after_exec != NO_INDEX)
        index = plan->processes[index].after_exec;
    return &plan->processes[index];
}

static bool has_exited(const struct process *process)
{
    return process->ending == ENDING_EXIT || process->ending == ENDING_QUICK_EXIT;
}

/* The process of the latest turn, among those of the MPI processes or else among all. Something
 * that ran beside an MPI process and outlasted it, such as a monitor, is passed over. */
static uint32_t last_lead(const struct rank_plan *plan, bool needs_mpi)
{
    struct turn last = {0};
    for (size_t i = 0; i < plan->leads.turns.count; i++) {
        struct turn turn = plan->leads.turns.items[i];
        if (turn.end_ns >= last.end_ns && plan->leads.roles[turn.process] != ROLE_LEADS_OR_WORKS &&
            (!needs_mpi || process_uses_mpi(&plan->processes[turn.process])))
            last = turn;
    }
    return last.process;
}

/* The one that leads last, unless the chief was killed or the last MPI process failed before that.
 * A forked child that ends first leaves the ending to its parent. */
static const struct process *find_ending(struct rank_plan *plan, uint32_t chief)
{
    const struct process *heaviest = rank_plan_after_all_execs(plan, chief);
    bool chief_was_killed = !has_exited(heaviest) && heaviest->ending != ENDING_EXEC &&
                            heaviest->ending != ENDING_DAEMON;
    plan->last = plan->last_of_mpi =
        chief_was_killed ? chief : last_lead(plan, process_uses_mpi(&plan->processes[chief]));
    if (has_exited(&plan->processes[plan->last]) && plan->processes[plan->last].exit_status == 0)
        plan->last = last_lead(plan, false);

    const struct process *last = &plan->processes[plan->last];
    while ((last->flags & SPOOL_WAS_FORKED) && last->parent != NO_INDEX && has_exited(last) &&
           !process_uses_mpi(last) &&
           plan->processes[last->parent].window_end_ns >= last->window_end_ns)
        last = &plan->processes[last->parent];
    return last;
}

/* A pool ends its workers by SIGTERM, and does not fail. A shell or `timeout` is no pool. */
static bool was_ended_by_pool(const struct rank_plan *plan, const struct process *worker)
{
    if (worker->ending != ENDING_SIGNAL || worker->exit_status != SIGTERM)
        return false;
    uint32_t parent = worker->parent;
    while (parent != NO_INDEX && plan->processes[parent].pid == worker->pid)
        parent = plan->processes[parent].parent;
    return parent != NO_INDEX && plan->processes[parent].class != PROGRAM_SHELL &&
           plan->processes[parent].exit_status == 0;
}

/* A task that exits with status 0 has dealt with the status of one of several programs, with a
 * closed pipe, and with a pool's workers. Shells and forked children end by _exit() as a matter of
 * course. */
static void end_rank(struct rank_plan *plan, uint32_t chief)
{
    const struct process *last = find_ending(plan, chief);
    const struct process *task = rank_plan_after_all_execs(plan, 0);
    bool is_excused = (has_exited(last) && plan->leads.turns.count > 1) ||
                      (last->ending == ENDING_SIGNAL && last->exit_status == SIGPIPE) ||
                      was_ended_by_pool(plan, last);
    if (is_excused && !process_uses_mpi(last) && has_exited(task) && task->exit_status == 0)
        last = task;
    plan->ending = last->ending;
    plan->exit_status = last->exit_status;
    if (has_exited(last) && (last->class == PROGRAM_SHELL || (last->flags & SPOOL_WAS_FORKED)))
        plan->ending = ENDING_EXIT;
}

static void cover(struct turn *all, uint64_t start_ns, uint64_t end_ns)
{
    if (start_ns == end_ns)
        return;
    all->start_ns = MIN(all->start_ns, start_ns);
    all->end_ns = MAX(all->end_ns, end_ns);
}

/* The first MPI process that leads, or else the first of any kind. */
static const struct process *first_lead(const struct rank_plan *plan)
{
    for (size_t i = 0; i < plan->leads.turns.count; i++)
        if (process_uses_mpi(&plan->processes[plan->leads.turns.items[i].process]))
            return &plan->processes[plan->leads.turns.items[i].process];
    return &plan->processes[plan->leads.turns.items[0].process];
}

static void find_period(struct rank_plan *plan)
{
    struct turn all = {.start_ns = UINT64_MAX};
    for (size_t i = 0; i < plan->leads.turns.count; i++)
        cover(&all, plan->leads.turns.items[i].start_ns, plan->leads.turns.items[i].end_ns);
    for (const struct process *process = plan->processes; process < plan->processes + plan->count;
         process++)
        if (role_is_active(plan->leads.roles[process - plan->processes]) &&
            process->cpu_ns >= plan->leads.major_cpu_ns)
            cover(&all, process->window_start_ns, process->window_end_ns);

    const struct process *first = first_lead(plan);
    bool left_init =
        first->mpi_state > MPI_STATE_STARTING && first->mpi_state <= MPI_STATE_FINALIZED;
    plan->period = (struct period){
        .start_ns = all.end_ns ? all.start_ns : first->window_start_ns,
        .length_ns = all.end_ns ? MIN(all.end_ns - all.start_ns, LONGEST_PERIOD_NS) : 0,
        .anchor_ns = left_init ? first->window_start_ns : plan->processes[0].start_ns,
        .anchor = left_init ? ANCHOR_MPI_INIT : ANCHOR_LAUNCH,
    };
}

void rank_plan_make(struct rank_plan *plan, struct process *processes, size_t count)
{
    *plan = (struct rank_plan){.processes = processes, .count = count};
    process_tree_link(processes, count, true);
    leads_choose(&plan->leads, processes, count);
    uint32_t chief = chief_lead(plan);
    name_rank(plan, chief);
    end_rank(plan, chief);
    find_period(plan);
}

void rank_plan_free(struct rank_plan *plan)
{
    leads_free(&plan->leads);
}
