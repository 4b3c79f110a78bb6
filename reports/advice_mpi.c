/* Advice on how ranks share their work and talk to each other. The rank that is busiest outside
 * MPI waits for no slower one, so its time in MPI is the cost of communication. What the others
 * spend there beyond that is imbalance. */
#include <math.h>
#include <string.h>

#include "reports/advice.h"
#include "reports/cores.h"
#include "reports/lookup.h"

#define MPI_ACTIVITIES (1U << ACTIVITY_MPI_P2P | 1U << ACTIVITY_MPI_COLLECTIVE)

#define MORE_WORK_MIN 1.05      /* times the others', once waits for a CPU are left out */
#define STANDS_OUT_MIN 1.1      /* times the median */
#define RATIO_SAID_MAX 20       /* beyond this, seconds say more */
#define LATENCY_AS_BYTES 16384. /* a message's fixed cost, as the payload that costs as much */
#define LATENCY_MAX 100e-6      /* small messages that take longer are waiting for something */
#define COMMUNICATION_MIN 0.15  /* of the run; some communication is the price of any scale */
#define SCHEDULER_TURN 0.02     /* seconds */
#define TRANSFER_RATE_MIN 200e6 /* bytes a second; no network in a cluster is slower */

enum {
    SMALL_BINS = 11 /* under 1 KiB */
};

/* A rank that is slow only for want of a CPU has no more work than the rest. */
static bool has_more_work(const struct profile *profile, const struct profile_rank *slow)
{
    double own = 0;
    double others = 0;
    for (const struct profile_rank *rank = profile->ranks;
         rank < profile->ranks + profile->rank_count; rank++)
        *(rank == slow ? &own : &others) +=
            figures_outside_mpi(rank) * (1 - ratio(rank->main_queued_seconds, rank->seconds));
    return own * (double)(profile->rank_count - 1) > MORE_WORK_MIN * others;
}

static struct code_site where_it_differs(struct report *report, const struct profile_rank *slow)
{
    const struct profile *profile = report->profile;
    double count = (double)profile->rank_count;
    double *excess = place_seconds_in(&report->pool, profile, ~MPI_ACTIVITIES);
    for (size_t i = 0; excess && i < profile->node_count; i++)
        excess[i] /= -count;
    if (!excess || !advice_add_rank(report, slow, ~MPI_ACTIVITIES, excess))
        return (struct code_site){0};
    return place_heaviest(&report->pool, profile, excess);
}

static const char *what_it_does(const struct report *report, const struct profile_rank *slow)
{
    double excess[CATEGORY_END] = {0};
    category_add(excess, slow->activity_seconds);
    for (int category = CATEGORY_FIRST; category < CATEGORY_END; category++)
        excess[category] -= advice_per_rank(report, report->category_seconds[category]);
    excess[CATEGORY_MPI] = 0;
    return category_greatest(excess) == CATEGORY_COMPUTE ? "computes" : "stays outside MPI";
}

static const char *describe_imbalance(struct report *report, const struct profile_rank *slow)
{
    const struct profile *profile = report->profile;
    struct pool *pool = &report->pool;
    size_t count = profile->rank_count;
    double *seconds = pool_array(pool, count, sizeof *seconds);
    for (size_t i = 0; seconds && i < count; i++)
        seconds[i] = figures_outside_mpi(&profile->ranks[i]);
    const uint32_t *order =
        seconds ? order_by_weight(pool, seconds, count, sizeof *seconds, 0) : NULL;
    if (!order)
        return "";

    double own = figures_outside_mpi(slow);
    bool is_odd_one = count > 2 && own > STANDS_OUT_MIN * seconds[order[count / 2]];
    uint32_t other = order[is_odd_one ? count / 2 : count - 1];
    const char *whom =
        is_odd_one ? "the median" : pool_format(pool, "rank %u", profile->ranks[other].rank);
    const char *verb = what_it_does(report, slow);
    if (own > RATIO_SAID_MAX * seconds[other])
        return pool_format(pool, "Rank %u %s for %s against %s for %s", slow->rank, verb,
                           value_phrase(pool, UNIT_SECONDS, own),
                           value_phrase(pool, UNIT_SECONDS, seconds[other]), whom);
    return pool_format(pool, "Rank %u %s %.1f times as long as %s", slow->rank, verb,
                       ratio(own, seconds[other]), whom);
}

struct advice advice_load_imbalance(struct report *report)
{
    const struct profile *profile = report->profile;
    struct pool *pool = &report->pool;
    /* Ranks that were cut short say nothing of balance, nor do tasks that never meet. */
    if (profile->rank_count < 2 || !profile->run.complete || !*profile->run.mpi_library)
        return (struct advice){0};

    const double *left = report->claims->outside_mpi;
    size_t slowest = 0;
    double sum = 0;
    for (size_t i = 0; i < profile->rank_count; i++) {
        sum += left[i];
        slowest = left[i] > left[slowest] ? i : slowest;
    }
    const struct profile_rank *slow = &profile->ranks[slowest];
    if (!has_more_work(profile, slow))
        return (struct advice){0};

    struct advice advice = {.seconds = left[slowest] - advice_per_rank(report, sum),
                            .site = where_it_differs(report, slow)};
    advice.text = pool_format(
        pool, "%s%s. Balancing it would save %s.", describe_imbalance(report, slow),
        place_phrase(pool, profile, ", in ", advice.site), advice_saving(report, advice.seconds));
    return advice;
}

/* NULL where time in MPI says nothing of communication. */
static const struct profile_rank *pace_setter(const struct report *report)
{
    const struct profile *profile = report->profile;
    if (profile->rank_count < 2 || !profile->run.complete ||
        report->claims->by_rule[RULE_oversubscribed_cores] > 0)
        return NULL;
    return figures_balance(profile).busiest;
}

static double *seconds_on(struct report *report, const struct profile_rank *rank,
                          unsigned activities)
{
    double *self = pool_array(&report->pool, report->profile->node_count, sizeof *self);
    return self && advice_add_rank(report, rank, activities, self)
               ? self
               : place_seconds_in(&report->pool, report->profile, activities);
}

struct small_traffic {
    double count; /* for one rank */
    double seconds;
};

static struct small_traffic small_traffic_of(const struct report *report,
                                             const struct profile_rank *rank,
                                             enum activity activity)
{
    const struct profile *profile = report->profile;
    bool is_p2p = activity == ACTIVITY_MPI_P2P;
    const uint64_t *bins = profile->sizes[is_p2p ? SIZES_MPI_P2P : SIZES_MPI_COLLECTIVE];
    double small = 0;
    double large_cost = 0;
    for (int bin = 0; bin < SPOOL_SIZE_BINS; bin++)
        if (bin < SMALL_BINS)
            small += (double)bins[bin];
        else
            large_cost += (double)bins[bin] * (LATENCY_AS_BYTES + ldexp(0.75, bin));
    for (size_t i = 0; !is_p2p && i < profile->call_count; i++)
        if (strcmp(profile->calls[i].name, "MPI_Barrier") == 0)
            small += (double)profile->calls[i].calls;

    double cost = small * LATENCY_AS_BYTES;
    struct small_traffic traffic = {advice_per_rank(report, small),
                                    rank->activity_seconds[activity] *
                                        ratio(cost, cost + large_cost)};
    return traffic.seconds < traffic.count * LATENCY_MAX ? traffic : (struct small_traffic){0};
}

struct advice advice_small_messages(struct report *report)
{
    const struct profile_rank *rank = pace_setter(report);
    if (!rank)
        return (struct advice){0};
    struct pool *pool = &report->pool;
    struct small_traffic p2p = small_traffic_of(report, rank, ACTIVITY_MPI_P2P);
    struct small_traffic collective = small_traffic_of(report, rank, ACTIVITY_MPI_COLLECTIVE);
    bool is_p2p = p2p.seconds >= collective.seconds;
    const struct small_traffic *worse = is_p2p ? &p2p : &collective;

    unsigned activities = 1U << (is_p2p ? ACTIVITY_MPI_P2P : ACTIVITY_MPI_COLLECTIVE);
    struct advice advice = {
        .seconds = worse->seconds,
        .site = place_heaviest(pool, report->profile, seconds_on(report, rank, activities))};
    advice.text = pool_format(
        pool,
        "The average rank %s %s %s of under 1 KiB, at about %.1f us each%s. %s would save %s.",
        is_p2p ? "sends" : "makes", value_phrase(pool, UNIT_COUNT, worse->count),
        is_p2p ? "messages" : "collective calls", 1e6 * ratio(worse->seconds, worse->count),
        place_phrase(pool, report->profile, ", above all in ", advice.site),
        is_p2p ? "Packing them into fewer, larger messages" : "Combining them, or making fewer,",
        advice_saving(report, advice.seconds));
    return advice;
}

/* Leaves only the costliest call's time in `self`. */
static const char *keep_costliest_call(struct report *report, double *self)
{
    const struct profile *profile = report->profile;
    double *by_function = pool_array(&report->pool, profile->function_count, sizeof *by_function);
    if (!self || !by_function || profile->node_count == 0)
        return NULL;
    uint32_t costliest = profile->nodes[0].function;
    for (size_t i = 0; i < profile->node_count; i++) {
        uint32_t function = profile->nodes[i].function;
        by_function[function] += self[i];
        costliest = by_function[function] > by_function[costliest] ? function : costliest;
    }
    for (size_t i = 0; i < profile->node_count; i++)
        if (profile->nodes[i].function != costliest)
            self[i] = 0;
    return profile->functions[costliest].name;
}

struct advice advice_communication(struct report *report)
{
    const struct profile *profile = report->profile;
    struct pool *pool = &report->pool;
    const struct profile_rank *rank = pace_setter(report);
    if (!rank)
        return (struct advice){0};

    /* While any rank waits for a CPU, each call of the others may wait a turn for it. */
    double delay = 0;
    for (size_t i = 0; i < profile->rank_count; i++)
        delay = fmax(delay, cores_delay(&profile->ranks[i]));
    double in_mpi =
        rank->activity_seconds[ACTIVITY_MPI_P2P] + rank->activity_seconds[ACTIVITY_MPI_COLLECTIVE];
    double calls = rank->metric[METRIC_MPI_P2P_CALLS] + rank->metric[METRIC_MPI_COLLECTIVE_CALLS];
    double left =
        in_mpi - report->claims->by_rule[RULE_small_messages] - fmin(delay, calls * SCHEDULER_TURN);
    struct advice advice = {.seconds = left};
    double *self = seconds_on(report, rank, MPI_ACTIVITIES);
    const char *call = keep_costliest_call(report, self);
    if (!call || left < COMMUNICATION_MIN * profile->run.seconds)
        return (struct advice){0};

    double bytes = rank->metric[METRIC_MPI_SENT] + rank->metric[METRIC_MPI_RECEIVED];
    const char *moved = value_phrase(pool, UNIT_BYTES, bytes);
    const char *remedy =
        profile->metric[METRIC_MPI_SENT].absent ? "Communicating less, or using fewer ranks,"
        : bytes > TRANSFER_RATE_MIN * left
            ? pool_format(pool, "It moves %s. Sending less, or computing while it travels,", moved)
            : pool_format(pool,
                          "It moves only %s, so ranks mostly wait for each other in turn. Evening "
                          "out each step, or using fewer ranks,",
                          moved);
    advice.site = place_heaviest(pool, profile, self);
    advice.text = pool_format(
        pool, "Even the busiest rank spends %s in MPI, above all in %.60s%s. %s would save %s.",
        value_phrase(pool, UNIT_SECONDS, in_mpi), call,
        place_phrase(pool, profile, " from ", advice.site), remedy,
        advice_saving(report, advice.seconds));
    return advice;
}
