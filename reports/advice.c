/* Advice: one table of rules, ranked by the seconds of run time that each could save. */
#include "reports/figures.h"
#include "reports/lookup.h"

/* A saving below this fraction of the run is not worth the reader's time, or is noise. */
#define SAVING_FRACTION_MIN 0.05
#define SAVING_SAMPLES_MIN 25

struct advice {
    const char *text; /* the evidence, the place and the remedy; NULL if the rule does not apply */
    double seconds;
};

static struct advice load_imbalance(struct report *report)
{
    const struct profile *profile = report->profile;
    struct pool *pool = &report->pool;
    struct balance balance = figures_balance(profile);

    /* Ranks that were cut short say nothing of balance, nor do programs that never wait. */
    if (!balance.busiest || !profile->run.complete || report->category_seconds[CATEGORY_MPI] == 0)
        return (struct advice){0};
    double saving = balance.greatest - balance.mean;
    return (struct advice){
        pool_format(pool,
                    "Rank %u spends %.2f times as long outside MPI as the average rank. Sharing "
                    "its work evenly would save up to %s of %s. To see that work, run map "
                    "--show=functions --rank=%u on the profile.",
                    balance.busiest->rank, ratio(balance.greatest, balance.mean),
                    value_phrase(pool, UNIT_SECONDS, saving),
                    value_phrase(pool, UNIT_SECONDS, profile->run.seconds), balance.busiest->rank),
        saving};
}

static const struct {
    const char *name;
    struct advice (*apply)(struct report *report);
} rules[] = {
    {"load_imbalance", load_imbalance},
};

enum {
    RULE_COUNT = sizeof rules / sizeof *rules
};

void section_advice(struct section *section)
{
    static const struct table_form form = {
        NULL,
        "advice",
        {{"Saving", "seconds", 0, 0}, {"Rule", "rule", 0, 0}, {"Advice", "text", 0, 0}}};
    struct report *report = section->report;
    const struct profile_run *run = &report->profile->run;
    struct table *table = section_add_table(section, &form, RULE_COUNT);

    struct advice found[RULE_COUNT];
    for (size_t i = 0; i < RULE_COUNT; i++)
        found[i] = rules[i].apply(report);

    const uint32_t *order = ORDER_BY(&report->pool, found, RULE_COUNT, seconds);
    for (size_t i = 0; order && i < RULE_COUNT; i++) {
        const struct advice *advice = &found[order[i]];
        if (advice->text && advice->seconds > SAVING_FRACTION_MIN * run->seconds &&
            advice->seconds > SAVING_SAMPLES_MIN * run->interval_seconds)
            TABLE_ADD(table, value_number(UNIT_SECONDS, advice->seconds),
                      value_text(&report->pool, rules[order[i]].name),
                      value_text(&report->pool, advice->text));
    }
}
