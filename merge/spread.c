#include "merge/spread.h"

#include <float.h>
#include <sys/param.h>

struct spread *spread_create(unsigned level)
{
    struct spread *spread = memory_zeroed(1, sizeof *spread);
    spread->level = level;
    for (size_t i = 0; i < SERIES_COUNT; i++)
        for (size_t slot = 0; slot < SPOOL_SLOTS; slot++)
            spread->series[i].min[slot] = DBL_MAX;
    return spread;
}

static void add_values(struct spread_series *series, const uint64_t *values, size_t count)
{
    for (size_t slot = 0; slot < count; slot++) {
        double value = (double)(int64_t)(values[slot] & INT64_MAX);
        series->min[slot] = MIN(series->min[slot], value);
        series->max[slot] = MAX(series->max[slot], value);
        series->sum[slot] += value;
        series->squares[slot] += value * value;
    }
}

bool spread_add(struct spread *spread, const struct rank *rank)
{
    size_t count = level_slot_count(spread->level, rank->window_ns);
    spread->slot_count = MAX(spread->slot_count, count);
    if (!timeline_decode(&rank->timeline, spread->level, count, &spread->scratch))
        return false;
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        struct spread_series *series = &spread->series[i];
        if (i >= ACTIVITY_COUNT && !(rank->metrics_present >> (i - ACTIVITY_COUNT) & 1))
            continue;
        series->is_measured = true;
        series->ranks_by_length[count]++;
        if (spread->scratch.in_use[i])
            add_values(series, spread->scratch.value[i], count);
        else
            series->longest_zero_series = MAX(series->longest_zero_series, count);
    }
    return true;
}

void spread_finish(struct spread *spread)
{
    for (size_t i = 0; i < SERIES_COUNT; i++) {
        struct spread_series *series = &spread->series[i];
        double running = 0;
        for (size_t slot = SPOOL_SLOTS; slot-- > 0;) {
            running += series->ranks_by_length[slot + 1];
            series->ranks[slot] = running;
            if (running == 0 || slot < series->longest_zero_series)
                series->min[slot] = 0;
        }
    }
}
