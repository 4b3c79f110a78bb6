#include "merge/analysis/notes.h"

#include <inttypes.h>
#include <string.h>

#include "common/programs/program_class.h"
#include "merge/reduce/gpu_use.h"
#include "merge/symbols/resolve.h"

#define NOTABLE_SHARE 0.05
#define NOTABLE_NS 100e6 /* a shorter run has too few samples for its shares to mean much */

enum {
    MAX_LIST_LENGTH = 120,
    MAX_ENDINGS_NOTED = 8
};

static const struct {
    enum spool_flag flag;
    const char *text;
} flag_notes[] = {
    {SPOOL_NODES_FULL, "had too many different stacks, so some are cut short"},
    {SPOOL_MODULES_FULL, "loaded too many libraries, so some have no names"},
    {SPOOL_WAS_LEFT, "ran on unsampled after some point, where the sampler would have done harm"},
    {SPOOL_HAS_NO_STACKS, "could not be sampled, so all running counts as compute, also in MPI. "
                          "`map --check` on that node says what an admin can change"},
    {SPOOL_THREADS_FULL, "had too many threads, so some were not sampled"},
    {SPOOL_BYTES_MISSED, "had too many pending MPI requests or freed a datatype or communicator in "
                         "use, so some bytes or their destinations were not counted"},
};

static const char *const problem_texts[] = {
    [MODULE_UNREADABLE] = "was deleted or cannot be read",
    [MODULE_CHANGED] = "has been rebuilt or replaced since it was loaded",
    [MODULE_UNIDENTIFIED] = "has no build id and could not be identified",
};

static void note_ranks(struct digest *digest, const char *ranks, const char *text)
{
    if (!ranks[0])
        return;
    bool is_long = strlen(ranks) > MAX_LIST_LENGTH;
    const char *comma = is_long ? memrchr(ranks, ',', MAX_LIST_LENGTH) : NULL;
    digest_note(digest, "Rank%s %.*s%s %s.", strpbrk(ranks, ",-") ? "s" : "",
                comma ? (int)(comma - ranks) : MAX_LIST_LENGTH, ranks, is_long ? " and more" : "",
                text);
}

void notes_add_for_ranks(struct digest *digest, struct rank_list *list, const char *text)
{
    char *ranks = rank_list_finish(list);
    note_ranks(digest, ranks, text);
    free(ranks);
}

static void note_endings(struct digest *digest)
{
    char texts[MAX_ENDINGS_NOTED + 1][ENDING_TEXT_BYTES];
    struct rank_list lists[MAX_ENDINGS_NOTED + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < digest->ranks.count; i++) {
        const struct rank *rank = &digest->ranks.items[i];
        outcome_ending(rank, texts[count]);
        if (!texts[count][0])
            continue;
        size_t same = 0;
        while (strcmp(texts[same], texts[count]) != 0)
            same++;
        rank_list_add(&lists[same], rank->rank, rank->rank + 1);
        count += same == count && count < MAX_ENDINGS_NOTED;
    }
    for (size_t i = 0; i < count; i++)
        notes_add_for_ranks(digest, &lists[i], texts[i]);
    notes_add_for_ranks(digest, &lists[MAX_ENDINGS_NOTED], "failed in other ways");
}

static void note_flags(struct digest *digest)
{
    for (size_t kind = 0; kind < COUNT_OF(flag_notes); kind++) {
        struct rank_list list = {0};
        for (size_t i = 0; i < digest->ranks.count; i++)
            if (digest->ranks.items[i].flags & flag_notes[kind].flag)
                rank_list_add(&list, digest->ranks.items[i].rank, digest->ranks.items[i].rank + 1);
        notes_add_for_ranks(digest, &list, flag_notes[kind].text);
    }
}

static void note_gpu_ranks(struct digest *digest, enum gpu_flag flag, bool needs_absence,
                           const char *text)
{
    struct rank_list list = {0};
    for (size_t i = 0; i < digest->ranks.count; i++) {
        const struct rank *rank = &digest->ranks.items[i];
        if (rank->gpu && (rank->gpu->flags & flag) &&
            (!needs_absence ||
             (rank->gpu->absence[GPU_TRACE] && !(rank->gpu->flags & GPU_HANDED_OVER))))
            rank_list_add(&list, rank->rank, rank->rank + 1);
    }
    notes_add_for_ranks(digest, &list, text);
}

/* Each rank has its own time in its reason, and the note gives that of the first. */
static void note_gpu_handovers(struct digest *digest)
{
    struct rank_list list = {0};
    char *text = NULL;
    for (size_t i = 0; i < digest->ranks.count; i++) {
        const struct rank *rank = &digest->ranks.items[i];
        if (!rank->gpu || !(rank->gpu->flags & GPU_HANDED_OVER) || !rank->gpu->absence[GPU_TRACE])
            continue;
        rank_list_add(&list, rank->rank, rank->rank + 1);
        if (!text)
            text = memory_format("stopped recording GPU kernels, transfers and waits, because on "
                                 "rank %" PRIu64 " %s",
                                 (uint64_t)rank->rank,
                                 digest_text(digest, rank->gpu->absence[GPU_TRACE]));
    }
    notes_add_for_ranks(digest, &list, text ? text : "");
    free(text);
}

static void note_gpus(struct digest *digest)
{
    const char *absence = gpu_commonest_absence(digest, GPU_TRACE);
    char *text = memory_format("recorded no GPU kernels, transfers or waits, because %s",
                               absence ? absence : "");
    note_gpu_ranks(digest, GPU_ATTACHED, true, text);
    free(text);
    note_gpu_handovers(digest);
    note_gpu_ranks(digest, GPU_STACKS_LOST, false,
                   "had too many different GPU kernels and stacks, so some have no line or name");
    note_gpu_ranks(
        digest, GPU_NOT_FLUSHED, false,
        "got no answer from the GPU runtime at exit, so the last kernels may be missing");
    uint64_t dropped = 0;
    uint64_t untimed = 0;
    for (size_t i = 0; i < digest->ranks.count; i++) {
        const struct rank *rank = &digest->ranks.items[i];
        dropped = saturating_add(dropped, rank->gpu ? rank->gpu->dropped : 0);
        untimed = saturating_add(untimed, rank->gpu ? rank->gpu->untimed : 0);
    }
    if (dropped)
        digest_note(digest,
                    "GPU records dropped for want of buffers: %" PRIu64
                    ". The counts of kernels and transfers lack them.",
                    dropped);
    if (untimed)
        digest_note(digest,
                    "GPU kernels and transfers that are counted but have no time, as when "
                    "they outlast the program: %" PRIu64 ".",
                    untimed);
}

bool notes_time_is_notable(const struct stacks *stacks, summed_ns ns)
{
    return ns >= NOTABLE_NS && ns >= NOTABLE_SHARE * stacks->main_ns;
}

static void note_deep_stacks(struct digest *digest)
{
    const struct node *nodes = digest->nodes.records;
    uint32_t *depths = memory_zeroed(digest->nodes.count, sizeof *depths); /* of truncated stacks */
    bool is_too_deep = false;
    for (uint32_t i = 1; i < digest->nodes.count; i++) {
        if (nodes[i].kind == FRAME_TRUNCATED || depths[nodes[i].parent])
            depths[i] = depths[nodes[i].parent] + 1;
        is_too_deep |= depths[i] >= SPOOL_STACK_FRAMES;
    }
    free(depths);
    if (is_too_deep)
        digest_note(digest,
                    "Some stacks are deeper than %d frames; " TRUNCATED_NAME
                    " stands for their outer callers.",
                    SPOOL_STACK_FRAMES);
}

static void note_shares(struct digest *digest, const struct stacks *stacks)
{
    notes_add_unsampled_time(digest, stacks);
    if (notes_time_is_notable(stacks, stacks->truncated_ns))
        digest_note(digest,
                    "For %.0Lf%% of the time the outer callers could not be found; those stacks "
                    "begin at " TRUNCATED_NAME ".",
                    100 * stacks->truncated_ns / stacks->main_ns);
    if (digest->nodes.count >= MAX_NODES || stacks->nodes.count >= MAX_NODES)
        digest_note(digest, "The run has more than %d stack frames, so some stacks are cut short.",
                    MAX_NODES);
}

static void note_modules(struct digest *digest, const struct outcome *outcome,
                         const struct stacks *stacks)
{
    summed_ns *self_ns = memory_zeroed(digest->modules.count, sizeof *self_ns);
    for (uint32_t i = 0; i < stacks->functions.count; i++) {
        const struct stack_function *function = table_at(&stacks->functions, i);
        if (function->module != NO_INDEX)
            self_ns[function->module] += function->ns.self;
    }
    for (uint32_t i = 0; i < digest->modules.count; i++) {
        const struct module *module = table_at(&digest->modules, i);
        const char *path = digest_text(digest, module->path);
        if (!stacks->module_used[i])
            continue;
        bool is_to_rebuild = module->path == outcome->program->executable &&
                             program_classify(path) > PROGRAM_UTILITY;
        if (module->problem != MODULE_FINE)
            digest_note(digest, "%s %s, so functions in it have no names.", path,
                        problem_texts[module->problem]);
        else if (!module->has_lines && module_origin_of(path) != ORIGIN_RUNTIME &&
                 !module->is_installed_with_python &&
                 (is_to_rebuild || notes_time_is_notable(stacks, self_ns[i])))
            digest_note(digest, "%s has no debug information%s.", basename(path),
                        is_to_rebuild ? "; build it with -g to see source lines"
                                      : ", so it has no source lines");
    }
    free(self_ns);
}

void notes_add_findings(struct digest *digest, const struct outcome *outcome,
                        const struct stacks *stacks)
{
    note_ranks(digest, outcome->ranks_missing, "left no data");
    if (*outcome->ranks_selected && digest->ranks.count < outcome->result.processes)
        digest_note(digest,
                    "--select-ranks left the other ranks unsampled, so every figure covers only "
                    "%zu of the %" PRIu32 " ranks.",
                    digest->ranks.count, outcome->result.processes);
    if (!outcome->options->is_live)
        note_endings(digest);
    notes_add_crashes(digest, stacks);
    note_flags(digest);
    note_gpus(digest);
    if (outcome->was_paused)
        digest_note(digest, "Sampling was paused on request, so this is only a part of the run.");
    if (outcome->is_from_outside)
        digest_note(digest, "The program was watched from outside: its time is sampled, but MPI's "
                            "calls and bytes, and the files behind its I/O, are not known.");
    else if (outcome->has_static_mpi)
        digest_note(digest,
                    "MPI is linked statically: its time is sampled, but its calls and bytes "
                    "are not known. Link it dynamically to count them.");
    else if (!outcome->has_mpi_bytes)
        digest_note(digest, "The MPI library is of an unknown family: its calls are counted and "
                            "timed, but their bytes are not known.");
    note_shares(digest, stacks);
    note_deep_stacks(digest);
    note_modules(digest, outcome, stacks);
}
