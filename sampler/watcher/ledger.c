#include "sampler/watcher/ledger.h"

#include "sampler/signal/handler.h"
#include "sampler/watcher/cells.h"
#include "sampler/watcher/look.h"
#include "sampler/watcher/openmp.h"
#include "sampler/watcher/spool_file.h"
#include "sampler/watcher/stack_tree.h"
#include "sampler/watcher/timed_calls.h"
#include "sampler/watcher/timeline.h"

#define TIMING_BUDGET_MAX 1024
#define WORTH_A_LOOK_NS (500 * MICROSECOND)
#define UNCLAIMED_LIMIT_NS SECOND
#define TIMED_CALL_SPACING_NS (80 * MICROSECOND) /* keeps two clock reads under 0.1% */

/* What one round saw of one thread. */
struct round {
    struct thread *thread;
    struct ledger *ledger;
    int64_t now;
    int64_t wall_ns;
    int64_t cpu_ns;
    int64_t queued_ns;
    int64_t untimed_weight; /* of the samples outside timed calls */
    int64_t waited_ns;      /* charged to waits outside timed calls */
    unsigned first_sample;
    unsigned samples_end;
};

static struct sightings sightings;
static int64_t stretch_start;    /* on the clock */
static int64_t stretch_position; /* in the window */
static int64_t total_queued_ns;

static bool is_main(struct thread *thread)
{
    return LOAD(thread->class) == THREAD_MAIN;
}

void ledgers_restart(int64_t now)
{
    stretch_start = now;
    stretch_position = (int64_t)spool->header.window_ns;
    for (unsigned i = 0; i < threads_count(); i++) {
        struct thread *thread = threads_at(i);
        if (thread && LOAD(thread->state) >= THREAD_LIVE)
            thread->ledger.is_open = false;
    }
}

static void open_ledger(struct thread *thread)
{
    struct ledger *ledger = &thread->ledger;
    *ledger = (struct ledger){
        .is_open = true, .wall_ns = thread->started_ns, .cpu_ns = thread->started_cpu_ns};
    if (thread->started_ns < stretch_start) {
        ledger->wall_ns = stretch_start;
        ledger->cpu_ns = larger(look_cpu_ns(thread), thread->ended_cpu_ns);
    }
    if (thread->started_ns < stretch_start || is_main(thread))
        ledger->queued_ns = look_queued_ns(thread);
    if (is_main(thread)) {
        timed_calls_restart(thread, ledger->wall_ns);
        STORE(thread->open_call.timing_budget, TIMING_BUDGET_MAX);
    }
    ledger->is_openmp_worker = openmp_runtime_holds((uintptr_t)thread->routine);
    ledger->last_cpu = SPOOL_CPUS;
    ledger->unclaimed_since = ledger->wall_ns;
    ledger->position_ns =
        stretch_position + (is_main(thread) ? 0 : ledger->wall_ns - stretch_start);
}

static void charge(struct thread *thread, struct place place, int64_t ns)
{
    if (ns <= 0)
        return;
    if (is_main(thread))
        timeline_append(place.activity, ns);
    if (is_main(thread) && place.file != FILE_NONE)
        __atomic_fetch_add(&spool->files[place.file].ns, (uint64_t)ns, __ATOMIC_RELAXED);
    cells_add(place.node, place.activity, LOAD(thread->class), timeline_level(),
              thread->ledger.position_ns, ns);
    thread->ledger.position_ns += ns;
}

static struct place unsampled_place(const struct thread *thread, enum activity activity)
{
    return (struct place){stack_tree_unsampled((uintptr_t)thread->routine), CALL_NONE, activity,
                          FILE_NONE, false};
}

static bool next_sample(struct thread *thread, struct sample *sample, struct place *place)
{
    static uintptr_t frames[STACK_MAX_DEPTH];
    if (!ring_pop(&thread->ring, sample, frames))
        return false;
    *place = place_of(sample, frames, ACTIVITY_COMPUTE);
    place->is_timed = (sample->flags & SAMPLE_IN_TIMED_CALL) && is_main(thread);
    return true;
}

static bool is_helper(struct thread *thread)
{
    return LOAD(thread->class) == THREAD_HELPER;
}

static void note_cpu(struct thread *thread, uint16_t cpu)
{
    thread->ledger.last_cpu = cpu;
    if (!is_helper(thread))
        look_at_allowed_cpus(thread, spool->cpus.allowed);
}

static void note_demand(struct thread *thread, int64_t cpu_ns, int64_t queued_ns)
{
    if (is_helper(thread))
        return;
    total_queued_ns += queued_ns;
    if (is_main(thread))
        spool->header.main_queued_ns += (uint64_t)queued_ns;
    if (thread->ledger.last_cpu < SPOOL_CPUS)
        spool->cpus.demand_ns[thread->ledger.last_cpu] += (uint64_t)(cpu_ns + queued_ns);
}

int64_t ledgers_queued_ns(void)
{
    return total_queued_ns;
}

static void collect_samples(struct round *round)
{
    struct sample sample;
    struct place place;
    round->first_sample = sightings.count;
    while (sightings.count < RING_WORDS / SAMPLE_WORDS &&
           next_sample(round->thread, &sample, &place)) {
        int64_t weight = sample.weight_ns;
        if (sample.flags & SAMPLE_FROM_WRAPPER) {
            weight = smaller(weight, round->wall_ns);
        } else {
            spool->header.samples++;
            spool->header.samples_truncated += (sample.flags & SAMPLE_TRUNCATED) != 0;
            round->ledger->unsampled_cpu_ns -= weight;
        }
        if (sample.cpu != round->ledger->last_cpu)
            note_cpu(round->thread, sample.cpu);
        if (!place.is_timed) {
            round->untimed_weight += weight;
            round->ledger->ran_at = place;
        }
        sightings.at[sightings.count++] = (struct sighting){place, larger(weight, 1), 0};
    }
    round->samples_end = sightings.count;
    round->ledger->unsampled_cpu_ns = larger(round->ledger->unsampled_cpu_ns, -sample_interval_ns);
    spool->header.samples_dropped += atomic_exchange(&round->thread->dropped, 0);
}

static void count_as_running(struct ledger *ledger, int64_t ns)
{
    ledger->blocked_ns -= ns;
    ledger->running_ns += ns;
}

static void read_clocks(struct round *round, bool has_ended)
{
    struct thread *thread = round->thread;
    struct ledger *ledger = round->ledger;
    /* The main thread's time goes on after it has left, since it measures the window. */
    int64_t wall = has_ended && !is_main(thread) ? thread->ended_ns : round->now;
    int64_t cpu = has_ended ? thread->ended_cpu_ns : look_cpu_ns(thread);
    round->wall_ns = larger(0, wall - ledger->wall_ns);
    round->cpu_ns = larger(0, cpu - ledger->cpu_ns);
    ledger->wall_ns += round->wall_ns;
    ledger->cpu_ns += round->cpu_ns;
    ledger->blocked_ns += round->wall_ns;
    ledger->unsampled_cpu_ns += round->cpu_ns;
    count_as_running(ledger, round->cpu_ns);
}

static struct place find_wait(struct round *round, bool has_ended)
{
    struct ledger *ledger = round->ledger;
    struct place nowhere = {0};
    if (has_ended)
        return is_main(round->thread) ? unsampled_place(round->thread, ACTIVITY_SLEEP) : nowhere;
    if (round->cpu_ns == 0 && ledger->waiting_at.node)
        return ledger->waiting_at;
    if (ledger->blocked_ns < WORTH_A_LOOK_NS)
        return nowhere;
    int64_t queued = look_queued_ns(round->thread);
    if (queued >= 0 && ledger->queued_ns >= 0)
        round->queued_ns = larger(0, queued - ledger->queued_ns);
    count_as_running(ledger, round->queued_ns);
    ledger->queued_ns = queued;
    return ledger->blocked_ns < WORTH_A_LOOK_NS ? nowhere : look_for_wait(round->thread);
}

/* Gives `ns` of blocked time to a wait. A timed call is paid for out of running time, so for one
 * of those the time only moves there. */
static void pay_wait(struct round *round, struct sighting *wait, int64_t ns)
{
    round->ledger->unclaimed_since = round->now;
    if (wait->place.is_timed) {
        count_as_running(round->ledger, ns);
        return;
    }
    wait->ns = ns;
    round->ledger->blocked_ns -= ns;
    round->waited_ns += ns;
}

/* Timed calls that blocked unseen leave too little running time for the samples around them. */
static void cover_unseen_waits(struct round *round, int64_t timed_ns, int64_t held_ns)
{
    struct ledger *ledger = round->ledger;
    int64_t shortfall = round->untimed_weight + held_ns - ledger->running_ns;
    if (shortfall > 2 * sample_interval_ns)
        count_as_running(ledger, larger(0, smaller(ledger->blocked_ns, timed_ns + held_ns)));
}

static void pay_samples(struct round *round, int64_t held_ns, bool is_in_timed_call)
{
    struct ledger *ledger = round->ledger;
    int64_t credit = ledger->running_ns + smaller(0, ledger->blocked_ns) - held_ns;
    /* Keep back the share of the time since the last sample, which may be a long system call. */
    int64_t weight =
        round->untimed_weight + (is_in_timed_call ? 0 : larger(0, ledger->unsampled_cpu_ns));
    for (unsigned i = round->first_sample; i < round->samples_end && credit > 0; i++) {
        struct sighting *sample = &sightings.at[i];
        if (sample->place.is_timed)
            continue;
        sample->ns = share_of(credit, smaller(sample->weight, weight), weight);
        credit -= sample->ns;
        weight -= sample->weight;
        ledger->running_ns -= sample->ns;
    }
}

/* Time off the CPU that no look has explained. A little is the hypervisor's, or interrupts, and
 * belongs to the running code. A lot is a wait that we cannot see, or a suspension. */
static void clear_unclaimed_time(struct round *round, bool everything)
{
    struct ledger *ledger = round->ledger;
    int64_t span = ledger->wall_ns - ledger->unclaimed_since;
    if (span < UNCLAIMED_LIMIT_NS && !everything)
        return;
    ledger->unclaimed_since = ledger->wall_ns;
    int64_t blocked = ledger->blocked_ns + smaller(0, ledger->running_ns);
    if (blocked > span / 2 && blocked > WORTH_A_LOOK_NS) {
        charge(round->thread, unsampled_place(round->thread, ACTIVITY_SLEEP), blocked);
        ledger->blocked_ns -= blocked;
    }
    count_as_running(ledger, ledger->blocked_ns);
}

/* Running time with no sample: the last moments of a thread, or one whose signal is held off. */
static void clear_unsampled_time(struct round *round, int64_t held_ns, bool everything)
{
    struct ledger *ledger = round->ledger;
    bool is_starved = ledger->unsampled_cpu_ns > SECOND + 2 * sample_interval_ns;
    int64_t ns = ledger->running_ns + smaller(0, ledger->blocked_ns) - (everything ? 0 : held_ns);
    if (ns <= 0 || !(is_starved || everything))
        return;
    bool is_recent = ledger->unsampled_cpu_ns < 20 * MILLISECOND + 2 * sample_interval_ns;
    charge(round->thread,
           ledger->ran_at.node && is_recent ? ledger->ran_at
                                            : unsampled_place(round->thread, ACTIVITY_COMPUTE),
           ns);
    ledger->running_ns -= ns;
    ledger->unsampled_cpu_ns = 0;
    if (is_starved)
        ledger->ran_at.node = 0;
}

static void note_position(struct thread *thread, struct place place)
{
    if (place.node && is_main(thread))
        spool->header.last_node = place.node;
}

static void sight_everything(struct round *round, bool has_ended)
{
    struct ledger *ledger = round->ledger;
    struct place before = ledger->waiting_at;
    struct place after = find_wait(round, has_ended);
    ledger->waiting_at = after;

    /* In the order of time: the end of the earlier wait, the samples, the present wait. */
    int64_t blocked = larger(0, ledger->blocked_ns + smaller(0, ledger->running_ns));
    int64_t earlier = before.node ? (after.node ? blocked / 2 : blocked) : 0;
    sightings.count = 0;
    if (before.node) {
        sightings.at[0] = (struct sighting){before, earlier + 1, 0};
        pay_wait(round, &sightings.at[sightings.count++], earlier);
    }
    collect_samples(round);
    if (after.node) {
        sightings.at[sightings.count] = (struct sighting){after, blocked - earlier + 1, 0};
        pay_wait(round, &sightings.at[sightings.count++], blocked - earlier);
    }
    if (sightings.count > 0)
        note_position(round->thread, sightings.at[sightings.count - 1].place);
}

bool ledger_settle(struct thread *thread, int64_t now, bool everything)
{
    struct ledger *ledger = &thread->ledger;
    bool has_ended = LOAD(thread->state) == THREAD_ENDED;
    if (!ledger->is_open)
        open_ledger(thread);
    int64_t unclaimed_before = ledger->blocked_ns;
    struct round round = {.thread = thread, .ledger = ledger, .now = now};
    read_clocks(&round, has_ended);
    sight_everything(&round, has_ended);
    note_demand(thread, round.cpu_ns, round.queued_ns);

    int64_t held_ns = 0;
    if (is_main(thread)) {
        int64_t timed_ns = timed_calls_price(thread, now, &sightings, &held_ns);
        ledger->running_ns -= timed_ns;
        cover_unseen_waits(&round, timed_ns, held_ns);
        int64_t budget = LOAD(thread->open_call.timing_budget);
        budget = smaller(budget + 1 + round.wall_ns / TIMED_CALL_SPACING_NS, TIMING_BUDGET_MAX);
        STORE(thread->open_call.timing_budget, (int)budget);
    }
    pay_samples(&round, held_ns, LOAD(thread->open_call.started_ns) != 0);
    for (unsigned i = 0; i < sightings.count; i++)
        charge(thread, sightings.at[i].place, sightings.at[i].ns);

    int64_t unexplained_ns = round.waited_ns + ledger->blocked_ns - unclaimed_before;
    clear_unclaimed_time(&round, everything);
    clear_unsampled_time(&round, held_ns, everything);
    return round.cpu_ns > 0 && unexplained_ns > round.wall_ns / 32 && !is_helper(thread);
}

void ledger_follow(struct thread *thread)
{
    struct sample sample;
    struct place place = {0};
    STORE(thread->open_call.timing_budget, 0);
    while (next_sample(thread, &sample, &place))
        ;
    if (!place.node && is_main(thread) && LOAD(thread->state) == THREAD_LIVE)
        place = look_for_wait(thread);
    note_position(thread, place);
}
