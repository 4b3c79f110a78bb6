/* Compute time: in and outside OpenMP regions. */
#include "reports/figures.h"

static double openmp_seconds(const struct report *report)
{
    return report->activity_seconds[ACTIVITY_OPENMP] +
           report->activity_seconds[ACTIVITY_OPENMP_WAIT];
}

static void add_split_or_absence(struct section *section, const struct part *parts, size_t count,
                                 const char *absent)
{
    if (!absent)
        section_add_split(section, parts, count);
    for (size_t i = 0; absent && i < count; i++)
        section_add(section, parts[i].label, parts[i].key,
                    value_absent(&section->report->pool, UNIT_PERCENT, absent));
}

void section_cpu(struct section *section)
{
    struct report *report = section->report;
    const double *seconds = report->activity_seconds;
    section->lead = pool_format(&report->pool, "Of the %.1f%% of the time spent computing:",
                                figures_overview(report, CATEGORY_COMPUTE, "percent")->number);

    const struct part places[] = {
        {"Single-core code", "cpu.singleCorePercent", seconds[ACTIVITY_COMPUTE]},
        {"OpenMP regions", "cpu.openmpPercent", openmp_seconds(report)},
        {"Waiting for accelerators", "cpu.acceleratorPercent", seconds[ACTIVITY_ACCELERATOR]},
    };
    /* Threads without recorded regions may be OpenMP's all the same. */
    bool unknown = openmp_seconds(report) == 0 && report->profile->run.threads > 1;
    add_split_or_absence(section, places, seconds[ACTIVITY_ACCELERATOR] > 0 ? 3 : 2,
                         unknown ? "the program has threads, but no OpenMP region was recorded"
                                 : NULL);

    const struct part kinds[] = {
        {"Scalar numeric ops", "cpu.scalarPercent", 0},
        {"Vector numeric ops", "cpu.vectorPercent", 0},
        {"Memory accesses", "cpu.memoryPercent", 0},
    };
    add_split_or_absence(section, kinds, 3, "no instructions were decoded");
}
