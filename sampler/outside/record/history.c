#include "sampler/outside/record/history.h"

#include <string.h>

#include "sampler/outside/units.h"

static const enum metric metric_of[READING_COUNT] = {
#define X(name) METRIC_##name,
    OUTSIDE_METRICS(X)
#undef X
};

static bool is_level(int reading)
{
    return metric_table[metric_of[reading]].kind == METRIC_GAUGE;
}

/* The mean of `whole_ns`, of which the last `ns` were at `level`. A steady level stays exact. */
static int64_t blend(int64_t earlier_mean, int64_t level, int64_t ns, int64_t whole_ns)
{
    return earlier_mean + share_of(level - earlier_mean, ns, whole_ns);
}

static void join(struct span *span, const struct span *later)
{
    span->ns += later->ns;
    for (int i = 0; i < ACTIVITY_COUNT; i++)
        span->activity_ns[i] += later->activity_ns[i];
    for (int i = 0; i < READING_COUNT; i++)
        span->readings[i] = is_level(i)
                                ? blend(span->readings[i], later->readings[i], later->ns, span->ns)
                                : span->readings[i] + later->readings[i];
}

void history_add_time(struct history *history, enum activity activity, int64_t ns)
{
    history->open.ns += ns;
    history->open.activity_ns[activity] += ns;
}

static void halve(struct history *history)
{
    struct span *spans = history->spans.items;
    int64_t total_ns = 0;
    history->spans.count /= 2;
    for (size_t i = 0; i < history->spans.count; i++) {
        spans[i] = spans[2 * i];
        join(&spans[i], &spans[2 * i + 1]);
        total_ns += spans[i].ns;
    }
    history->least_span_ns = 2 * total_ns / (int64_t)history->room;
}

void history_add_readings(struct history *history, const int64_t readings[READING_COUNT])
{
    struct span *open = &history->open;
    for (int i = 0; i < READING_COUNT; i++)
        open->readings[i] = readings[i] + (is_level(i) ? 0 : open->readings[i]);
    if (open->ns == 0)
        return;
    if (history->spans.count == history->room)
        halve(history);
    size_t count = history->spans.count;
    if (count > 0 && history->spans.items[count - 1].ns < history->least_span_ns)
        join(&history->spans.items[count - 1], open);
    else
        ARRAY_APPEND(&history->spans, *open);
    *open = (struct span){0};
}

/* The share of `amount` that falls between two offsets into a span. Such shares add up exactly. */
static uint64_t portion(int64_t amount, const struct span *span, int64_t from, int64_t to)
{
    return (uint64_t)(share_of(amount, to, span->ns) - share_of(amount, from, span->ns));
}

uint64_t history_to_timeline(const struct history *history, struct spool_timeline *timeline)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < history->spans.count; i++)
        total_ns += history->spans.items[i].ns;
    int64_t width = SPOOL_FIRST_SLOT_NS;
    for (timeline->level = 0; width * SPOOL_SLOTS < total_ns; timeline->level++)
        width *= 2;
    timeline->count = (uint32_t)((total_ns + width - 1) / width);
    memset(timeline->slot, 0, timeline->count * sizeof *timeline->slot);

    int64_t start = 0;
    for (size_t i = 0; i < history->spans.count; start += history->spans.items[i++].ns) {
        const struct span *span = &history->spans.items[i];
        for (int64_t from = 0, to; from < span->ns; from = to) {
            int64_t index = (start + from) / width;
            struct spool_slot *slot = &timeline->slot[index];
            to = MIN(span->ns, (index + 1) * width - start);
            for (int j = 0; j < ACTIVITY_COUNT; j++)
                slot->activity_ns[j] += portion(span->activity_ns[j], span, from, to);
            for (int j = 0; j < READING_COUNT; j++) {
                uint64_t *value = &slot->metric[metric_of[j]];
                *value = is_level(j) ? (uint64_t)blend((int64_t)*value, span->readings[j],
                                                       to - from, start + to - index * width)
                                     : *value + portion(span->readings[j], span, from, to);
            }
        }
    }
    uint64_t present = 0;
    for (int i = 0; i < READING_COUNT; i++)
        if (history->has_gpu || (i != READING_GPU_BUSY && i != READING_GPU_MEMORY))
            present |= UINT64_C(1) << metric_of[i];
    return present;
}
