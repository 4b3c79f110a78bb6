/* Compute time: in and outside OpenMP regions, and how well the threads use the cores. */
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

void section_openmp(struct section *section)
{
    const double *seconds = section->report->activity_seconds;
    const struct part parts[] = {
        {"Computation", "openmp.computationPercent", seconds[ACTIVITY_OPENMP]},
        {"Synchronization", "openmp.synchronizationPercent", seconds[ACTIVITY_OPENMP_WAIT]},
    };
    section->lead = "Of the time in OpenMP regions:";
    add_split_or_absence(section, parts, 2,
                         openmp_seconds(section->report) > 0 ? NULL
                                                             : "no OpenMP region was recorded");
}

void section_threads(struct section *section)
{
    struct report *report = section->report;
    const struct profile *profile = report->profile;

    double cpu_seconds = 0;
    double thread_seconds = 0;
    double switches = 0;
    for (size_t i = 0; i < profile->rank_count; i++) {
        const struct profile_rank *rank = &profile->ranks[i];
        cpu_seconds += rank->metric[METRIC_CPU_TIME] / 1e9;
        thread_seconds += rank->seconds * rank->threads;
        switches += rank->metric[METRIC_INVOLUNTARY_SWITCHES];
    }
    double cores = 0;
    for (size_t i = 0; i < profile->host_count; i++)
        cores += profile->hosts[i].physical_cores;

    section->lead = "How the threads used the cores:";
    section_add(section, "Threads per process", "threads.perProcess",
                value_number(UNIT_COUNT, profile->run.threads));
    section_add(section, "Busy cores per process", "threads.busyCores",
                section_metric(section, METRIC_CPU_TIME,
                               value_number(UNIT_NUMBER, ratio(cpu_seconds, report->seconds))));
    section_add(
        section, "Thread utilization", "threads.utilizationPercent",
        section_metric(section, METRIC_CPU_TIME, value_percent(cpu_seconds, thread_seconds)));

    /* Not capped: hardware threads can take it past 100%. */
    struct value core_use =
        value_number(UNIT_PERCENT, 100 * ratio(cpu_seconds, cores * profile->run.seconds));
    if (cores == 0)
        core_use = value_absent(&report->pool, UNIT_PERCENT, "no node gave its number of cores");
    section_add(section, "Physical core utilization", "threads.physicalCorePercent",
                section_metric(section, METRIC_CPU_TIME, core_use));
    section_add(section, "Involuntary context switches", "threads.involuntarySwitchRate",
                section_metric(section, METRIC_INVOLUNTARY_SWITCHES,
                               value_number(UNIT_PER_SECOND, ratio(switches, report->seconds))))
        ->remark = "per process";
}
