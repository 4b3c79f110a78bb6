/* Resident memory, by process and by node. */
#include <math.h>

#include "reports/figures.h"

/* The fullest node's share, if all its processes peaked at once. */
static struct value peak_node_share(struct report *report)
{
    const struct profile *profile = report->profile;
    double *bytes = pool_array(&report->pool, profile->host_count, sizeof *bytes);
    for (size_t i = 0; bytes && i < profile->rank_count; i++)
        if (profile->ranks[i].host != PROFILE_NONE)
            bytes[profile->ranks[i].host] += (double)profile->ranks[i].peak_rss_bytes;

    double fullest = -1;
    for (size_t i = 0; bytes && i < profile->host_count; i++)
        if (profile->hosts[i].memory_bytes)
            fullest = fmax(fullest, bytes[i] / (double)profile->hosts[i].memory_bytes);
    return fullest < 0 ? value_absent(&report->pool, UNIT_PERCENT, "no node gave its memory size")
                       : value_percent(fullest, 1);
}

void section_memory(struct section *section)
{
    struct report *report = section->report;
    const struct profile *profile = report->profile;

    double mean = 0;
    double faults = 0;
    const struct profile_rank *largest = NULL;
    for (size_t i = 0; i < profile->rank_count; i++) {
        const struct profile_rank *rank = &profile->ranks[i];
        mean += rank->metric[METRIC_RSS] / (double)profile->rank_count;
        faults += rank->metric[METRIC_PAGE_FAULTS];
        if (!largest || rank->peak_rss_bytes > largest->peak_rss_bytes)
            largest = rank;
    }

    struct value peak = value_number(UNIT_BYTES, largest ? (double)largest->peak_rss_bytes : 0);
    struct value node_share = peak_node_share(report);
    if (peak.number == 0) {
        peak = value_absent(&report->pool, UNIT_BYTES, "no process gave its peak memory");
        node_share = value_absent(&report->pool, UNIT_PERCENT, peak.absent);
    }

    section->lead = "Resident memory, shared libraries included:";
    section_add(section, "Mean process memory usage", "memory.mean",
                section_metric(section, METRIC_RSS, value_number(UNIT_BYTES, mean)));
    struct row *row = section_add(section, "Peak process memory usage", "memory.peak", peak);
    if (largest && profile->rank_count > 1)
        row->remark = pool_format(&report->pool, "rank %u", largest->rank);
    section_add(section, "Peak node memory usage", "memory.peakNodePercent", node_share);
    section_add(section, "Page faults", "memory.pageFaultRate",
                section_metric(section, METRIC_PAGE_FAULTS,
                               value_number(UNIT_PER_SECOND, ratio(faults, report->seconds))))
        ->remark = "per process";
}
