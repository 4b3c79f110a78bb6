/* Applies every rule, and ranks what they find by the seconds of run time that each could save. */
#include "reports/advice.h"

#include "reports/lookup.h"

/* A saving below this fraction of the run is not worth the reader's time, or is noise. */
#define SAVING_FRACTION_MIN 0.05
#define SAVING_SAMPLES_MIN 25

static const struct {
    const char *name;
    struct advice (*apply)(struct report *report);
} rules[] = {
#define X(name) {#name, advice_##name},
    ADVICE_RULES(X)
#undef X
};

enum {
    RULE_COUNT = sizeof rules / sizeof *rules
};

const char *advice_saving(struct report *report, double seconds)
{
    struct pool *pool = &report->pool;
    return pool_format(pool, "up to %s of %s", value_phrase(pool, UNIT_SECONDS, seconds),
                       value_phrase(pool, UNIT_SECONDS, report->profile->run.seconds));
}

double advice_per_rank(const struct report *report, double seconds)
{
    return ratio(seconds, (double)report->profile->rank_count);
}

static bool is_worth_saying(const struct profile_run *run, const struct advice *advice)
{
    return advice->text &&
           (advice->is_warning || (advice->seconds > SAVING_FRACTION_MIN * run->seconds &&
                                   advice->seconds > SAVING_SAMPLES_MIN * run->interval_seconds));
}

static void add_advice(struct report *report, struct table *table, const char *rule,
                       const struct advice *advice)
{
    const struct profile *profile = report->profile;
    struct pool *pool = &report->pool;
    const struct code_site *site = &advice->site;
    const struct value none = {0};
    bool has_file = site->known && site->file != PROFILE_NONE;
    TABLE_ADD(table, value_number(UNIT_SECONDS, advice->seconds), value_text(pool, rule),
              value_text(pool, advice->text),
              site->known ? value_text(pool, profile->functions[site->function].name) : none,
              has_file ? value_text(pool, profile->files[site->file].path) : none,
              has_file && site->line ? value_number(UNIT_ID, site->line) : none);
}

void section_advice(struct section *section)
{
    static const struct table_form form = {NULL,
                                           "advice",
                                           {{"Saving", "seconds", 0, 0},
                                            {"Rule", "rule", 0, 0},
                                            {"Advice", "text", 0, 0},
                                            {"Function", "function", 0, COLUMN_DATA},
                                            {"File", "file", 0, COLUMN_DATA},
                                            {"Line", "line", 0, COLUMN_DATA}}};
    struct report *report = section->report;
    struct table *table = section_add_table(section, &form, RULE_COUNT);

    struct advice found[RULE_COUNT];
    for (size_t i = 0; i < RULE_COUNT; i++)
        found[i] = rules[i].apply(report);

    const uint32_t *order = ORDER_BY(&report->pool, found, RULE_COUNT, seconds);
    for (size_t i = 0; order && i < RULE_COUNT; i++)
        if (is_worth_saying(&report->profile->run, &found[order[i]]))
            add_advice(report, table, rules[order[i]].name, &found[order[i]]);
}
