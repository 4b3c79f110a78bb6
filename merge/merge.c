/* The final merge. It holds one pack at a time. */
#include "merge/merge.h"

#include <errno.h>
#include <sys/param.h>

#include "merge/instruction_time.h"
#include "merge/map/writer.h"
#include "merge/pack.h"
#include "merge/resolve.h"
#include "merge/sources.h"

struct input {
    const char *path;
    size_t position;
    struct pack_summary summary;
};

struct merger {
    struct digest digest;
    struct spread *spread;
    struct usage usage;
    ARRAY(struct spool_call_counts) call_counts; /* for each of the digest's calls */
    struct error first_failure;
    int first_failure_code;
};

static void note_lost_pack(struct merger *merger, const struct error *error)
{
    if (!merger->first_failure_code) {
        merger->first_failure_code = errno;
        merger->first_failure = *error;
    }
    digest_note(&merger->digest, "A node's ranks were left out: %s.", error->text);
}

/* Where two packs hold one rank, the first to be read wins: so the fullest go first. */
static int fullest_first(const void *left, const void *right)
{
    const struct input *a = left;
    const struct input *b = right;
    if (a->summary.rank_count != b->summary.rank_count)
        return COMPARE(b->summary.rank_count, a->summary.rank_count);
    if (a->summary.recorded_ns != b->summary.recorded_ns)
        return COMPARE(b->summary.recorded_ns, a->summary.recorded_ns);
    return COMPARE(a->position, b->position);
}

/* Adds a rank's timeline, usage and call counts to the run's, and keeps only what will be written.
 */
static void reduce_rank(struct merger *merger, struct rank *rank)
{
    const size_t rss = ACTIVITY_COUNT + METRIC_RSS;
    const struct timeline *timeline = &merger->spread->scratch;
    size_t rss_slots = 0;
    if (!spread_add(merger->spread, rank))
        digest_note(&merger->digest, "A damaged timeline was left out; the totals include it.");
    else if (timeline->in_use[rss])
        rss_slots = level_slot_count(merger->spread->level, rank->window_ns);
    if (!usage_add(&merger->usage, rank, timeline->value[rss], rss_slots))
        digest_note(&merger->digest, "A damaged record of sizes, files and CPUs was cut short.");
    free(rank->usage.items);
    rank->usage = (byte_array){0};

    for (size_t i = 0; i < rank->calls.count; i++)
        call_counts_add(&merger->call_counts.items[rank->calls.items[i].call],
                        &rank->calls.items[i].counts);
    free(rank->calls.items);
    rank->calls = (typeof(rank->calls)){0};
    if (!rank->detailed) {
        free(rank->timeline.items);
        rank->timeline = (byte_array){0};
    }
}

static void take_in_pack(struct merger *merger, const char *path)
{
    struct digest *digest = &merger->digest;
    struct digest pack;
    struct error error;
    if (pack_read(path, &pack, &error) < 0) {
        note_lost_pack(merger, &error);
        return;
    }
    size_t first = digest->ranks.count;
    if (pack.level <= digest->level) {
        digest_absorb(digest, &pack);
    } else {
        error_set(&error, EAGAIN, "the pack %s was replaced during the merge", path);
        note_lost_pack(merger, &error);
    }
    digest_free(&pack);

    while (merger->call_counts.count < digest->calls.count)
        ARRAY_APPEND(&merger->call_counts, (struct spool_call_counts){0});
    for (size_t i = first; i < digest->ranks.count; i++)
        reduce_rank(merger, &digest->ranks.items[i]);
}

static void take_in_packs(struct merger *merger, const char *const *paths, size_t count,
                          const struct merge_options *options)
{
    struct input *inputs = memory_zeroed(count, sizeof *inputs);
    size_t usable = 0;
    for (size_t i = 0; i < count; i++) {
        struct error error;
        inputs[usable] = (struct input){.path = paths[i], .position = i};
        if (pack_read_summary(paths[i], &inputs[usable].summary, &error) < 0) {
            note_lost_pack(merger, &error);
            continue;
        }
        merger->digest.level = MAX(merger->digest.level, inputs[usable].summary.level);
        usable++;
    }
    qsort(inputs, usable, sizeof *inputs, fullest_first);

    merger->spread = spread_create(merger->digest.level);
    for (size_t i = 0; i < usable; i++) {
        take_in_pack(merger, inputs[i].path);
        if (options->progress)
            options->progress(options->progress_context, count - usable + i + 1, count);
    }
    spread_finish(merger->spread);
    free(inputs);
}

static int by_rank(const void *left, const void *right)
{
    return COMPARE(((const struct rank *)left)->rank, ((const struct rank *)right)->rank);
}

static int write_profile(struct merger *merger, const struct merge_options *options,
                         const char *map_path, struct merge_result *result, struct error *error)
{
    struct digest *digest = &merger->digest;
    qsort(digest->ranks.items, digest->ranks.count, sizeof *digest->ranks.items, by_rank);
    resolve_places(digest, RESOLVE_ALL);
    instruction_spread(merger->spread, digest);
    struct stacks stacks;
    stacks_build(&stacks, digest);
    struct regions regions;
    regions_find(&regions, &stacks, digest);
    struct outcome outcome;
    outcome_find(&outcome, digest, options);

    /* The notes so far tell of single files and may be many: the findings go before them. */
    struct table earlier_notes = digest->notes;
    digest->notes = SET_OF(uint32_t);
    for (size_t i = 0; i < options->note_count; i++)
        digest_note(digest, "%s", options->notes[i]);
    notes_add_findings(digest, &outcome, &stacks);
    byte_array *sources = options->without_sources ? NULL : sources_collect(digest, &stacks);
    for (uint32_t i = 0; i < earlier_notes.count; i++)
        digest_note(digest, "%s", digest_text(digest, *(uint32_t *)table_at(&earlier_notes, i)));
    table_free(&earlier_notes);

    struct map_content content = {
        .digest = digest,
        .outcome = &outcome,
        .stacks = &stacks,
        .regions = &regions,
        .spread = merger->spread,
        .usage = &merger->usage,
        .sources = sources,
        .call_counts = merger->call_counts.items,
    };
    int status = map_write(map_path, &content, error);
    *result = outcome.result;
    sources_free(sources, stacks.files.count);
    outcome_free(&outcome);
    regions_free(&regions);
    stacks_free(&stacks);
    return status;
}

int merge_packs(const char *const *pack_paths, size_t pack_count,
                const struct merge_options *options, const char *map_path,
                struct merge_result *result, struct error *error)
{
    struct merger merger = {0};
    digest_init(&merger.digest, 0);
    usage_init(&merger.usage);
    take_in_packs(&merger, pack_paths, pack_count, options);

    int status;
    if (merger.digest.ranks.count > 0)
        status = write_profile(&merger, options, map_path, result, error);
    else if (merger.first_failure_code)
        status = error_set(error, merger.first_failure_code, "nothing to merge: %s",
                           merger.first_failure.text);
    else
        status = error_set(error, EINVAL, "nothing to merge: there are no packs");

    int code = errno;
    digest_free(&merger.digest);
    usage_free(&merger.usage);
    free(merger.spread);
    free(merger.call_counts.items);
    errno = code;
    return status;
}
