/* Which column of a .map file goes where in a struct profile. */
#include "merge/profile.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "merge/map/band_table.h"
#include "merge/map/blobs.h"
#include "merge/map/columns.h"
#include "merge/map/gpu_table.h"
#include "merge/map/recognize.h"
#include "merge/resolve.h"

#define ACTIVITY_FIELD(constant, name)                                                             \
    FIELD(name "_ns", NS, ACTIVITY_MEMBER[ACTIVITY_##constant], 0, true),
#define METRIC_FIELD(constant, name, kind, unit, title)                                            \
    FIELD("metric_" name, REAL, metric[METRIC_##constant], 0, true),
#define WORKER_FIELD(constant, name)                                                               \
    FIELD("worker_" name "_ns", NS, worker_seconds[ACTIVITY_##constant], 0, true),

struct series_row {
    const char *name;
    const char *kind;
    const char *absent;
    struct cursor slots;
};

struct note_row {
    const char *text;
};

static void load_run(struct loader *loader, struct profile *profile)
{
#define ROW struct profile
#define KEY(type, member) COLUMN(#member, type, run.member)
    const struct field fields[] = {
        KEY(TEXT, command),
        KEY(TEXT, executable),
        KEY(TEXT, program),
        KEY(TEXT, start_time),
        KEY(TEXT, architecture),
        KEY(TEXT, cpu_model),
        KEY(TEXT, mpi_library),
        KEY(TEXT, ranks_missing),
        KEY(32, processes),
        KEY(32, nodes),
        KEY(32, threads),
        KEY(BOOL, complete),
        KEY(REAL, seconds),
        KEY(REAL, interval_seconds),
        KEY(64, samples),
        KEY(64, samples_dropped),
        KEY(64, samples_truncated),
        COLUMN("slots", 64, slot_count),
        MEMBER(REAL, slot_seconds),
        KEY(BOOL, was_paused),
        FIELD("was_cut_off", BOOL, run.was_cut_off, 0, true),
        FIELD("own_seconds", REAL, run.own_seconds, 0, true),
    };
#undef ROW
    _Static_assert(sizeof profile->slot_count == sizeof(uint64_t), "loaded as 64 bits");
    loader_keys(loader, "run", fields, COUNT_OF(fields), profile);

    /* The last slot ends at run.seconds. */
    double slots =
        profile->slot_seconds >= 1e-9 ? profile->run.seconds / profile->slot_seconds : -1;
    if (profile->slot_count > SPOOL_SLOTS || slots < 0 ||
        slots > (double)profile->slot_count + 1e-6 ||
        slots < (double)profile->slot_count - 1 - 1e-6)
        loader_fail(loader, "its timeline does not fit the run");

#define ROW struct note_row
    profile->notes = LOAD("map_notes", &profile->note_count, MEMBER(TEXT, text));
#undef ROW
}

static void load_code(struct loader *loader, struct profile *profile)
{
#define ROW struct profile_library
    profile->libraries = LOAD("map_libraries", &profile->library_count, MEMBER(TEXT, name),
                              MEMBER(TEXT, path), MEMBER(BOOL, has_lines), MEMBER(TEXT, compiler),
                              INDEX(INDEX, optimisation, OPTIMISATION_COUNT));
#undef ROW
    for (size_t i = 0; i < profile->library_count; i++)
        profile->libraries[i].is_runtime =
            module_role_of(profile->libraries[i].path) != MODULE_PROGRAM;
#define ROW struct profile_file
    profile->files =
        LOAD("map_files", &profile->file_count, MEMBER(TEXT, path), MEMBER(SOURCE, text));
#undef ROW
#define ROW struct profile_function
    profile->functions =
        LOAD("map_functions", &profile->function_count, MEMBER(TEXT, name),
             INDEX(OPTIONAL_INDEX, library, profile->library_count),
             INDEX(OPTIONAL_INDEX, file, profile->file_count), COLUMN("self_ns", NS, self_seconds),
             COLUMN("total_ns", NS, total_seconds), INDEX(INDEX, optimisation, OPTIMISATION_COUNT));
#undef ROW
#define ROW struct profile_line
    profile->lines =
        LOAD("map_lines", &profile->line_count, INDEX(INDEX, file, profile->file_count),
             MEMBER(32, line), INDEX(INDEX, function, profile->function_count),
             COLUMN("self_ns", NS, self_seconds), COLUMN("total_ns", NS, total_seconds));
#undef ROW
#define ROW struct profile_call
    profile->calls = LOAD(
        "map_calls", &profile->call_count, MEMBER(TEXT, name), MEMBER(ACTIVITY, activity),
        MEMBER(BOOL, is_mpi), MEMBER(BOOL, is_metadata), MEMBER(BOOL, has_bytes), MEMBER(64, calls),
        MEMBER(64, bytes_sent), MEMBER(64, bytes_received), COLUMN("ns", NS, seconds));
#undef ROW
}

static void load_nodes(struct loader *loader, struct profile *profile)
{
#define ROW struct profile_node
#define ACTIVITY_MEMBER self_seconds
    profile->nodes =
        LOAD("map_nodes", &profile->node_count, INDEX(OPTIONAL_INDEX, parent, PROFILE_NONE),
             INDEX(INDEX, function, profile->function_count),
             INDEX(OPTIONAL_INDEX, file, profile->file_count), MEMBER(32, line),
             MEMBER(BOOL, inlined), INDEX(OPTIONAL_INDEX, region, profile->region_count),
             COLUMN("helper_ns", NS, helper_self_seconds),
             ACTIVITIES(ACTIVITY_FIELD) ACTIVITIES(WORKER_FIELD));
#undef ACTIVITY_MEMBER
#undef ROW
    for (size_t i = 0; i < profile->node_count; i++) {
        struct profile_node *node = &profile->nodes[i];
        if (node->parent != PROFILE_NONE && node->parent >= i)
            loader_fail(loader, "a stack does not lead to an outermost frame");
        for (size_t activity = 0; activity < ACTIVITY_COUNT; activity++)
            node->worker_self_seconds += node->worker_seconds[activity];
    }
}

static void load_ranks(struct loader *loader, struct profile *profile)
{
#define ROW struct profile_host
    profile->hosts =
        LOAD("map_hosts", &profile->host_count, MEMBER(TEXT, name), MEMBER(32, physical_cores),
             MEMBER(32, logical_cores), MEMBER(64, memory_bytes), MEMBER(32, ranks),
             MEMBER(32, cpus_allowed), MEMBER(32, cores_allowed), MEMBER(32, cpus_used),
             MEMBER(32, cores_used), MEMBER(REAL, mean_rss_bytes), MEMBER(REAL, peak_rss_bytes));
#undef ROW
#define ROW struct profile_rank
#define ACTIVITY_MEMBER activity_seconds
    profile->ranks = LOAD(
        "map_ranks", &profile->rank_count, INDEX(INDEX, rank, profile->run.processes),
        INDEX(INDEX, host, profile->host_count), MEMBER(32, threads),
        INDEX(OPTIONAL_INDEX, last_node, profile->node_count), MEMBER(TEXT, ending),
        COLUMN("window_ns", NS, seconds), MEMBER(64, peak_rss_bytes), MEMBER(32, openmp_threads),
        MEMBER(32, cpus_per_task), COLUMN("allowed_cpus", 32, cpus_allowed),
        COLUMN("main_queued_ns", NS, main_queued_seconds),
        ACTIVITIES(ACTIVITY_FIELD) ACTIVITIES(WORKER_FIELD) METRICS(METRIC_FIELD));
#undef ACTIVITY_MEMBER
#undef ROW
    if (profile->rank_count == 0)
        loader_fail(loader, "it has no ranks");
    for (size_t i = 1; i < profile->rank_count; i++)
        if (profile->ranks[i].rank <= profile->ranks[i - 1].rank)
            loader_fail(loader, "its ranks are out of order");
}

static struct profile_series *series_at(struct profile *profile, size_t series)
{
    return series < ACTIVITY_COUNT ? &profile->activity[series]
                                   : &profile->metric[series - ACTIVITY_COUNT];
}

/* NULL if this release does not know the series. */
static struct profile_series *series_of_row(struct profile *profile, const struct series_row *row)
{
    if (strcmp(row->kind, "instruction") == 0) {
        enum instruction_kind kind = instruction_kind_named(row->name);
        return strcmp(instruction_table[kind].name, row->name) ? NULL : &profile->instruction[kind];
    }
    size_t series = series_find(row->name, strlen(row->name), strcmp(row->kind, "activity") == 0);
    return series == SERIES_COUNT ? NULL : series_at(profile, series);
}

static void load_series(struct loader *loader, struct profile *profile)
{
    size_t count;
#define ROW struct series_row
    const struct series_row *rows =
        LOAD("map_series", &count, MEMBER(TEXT, name), MEMBER(TEXT, kind),
             MEMBER(OPTIONAL_TEXT, absent), MEMBER(BLOB, slots));
#undef ROW
    static const char unrecorded[] = "the release that wrote this file did not record it";
    for (size_t i = 0; i < SERIES_COUNT; i++)
        series_at(profile, i)->absent = unrecorded;
    for (size_t i = 0; i < INSTRUCTION_KIND_COUNT; i++)
        profile->instruction[i].absent = unrecorded;
    for (size_t i = 0; i < count; i++) {
        struct profile_series *series = series_of_row(profile, &rows[i]);
        if (!series)
            continue;
        bool is_time = !strcmp(rows[i].kind, "activity") || !strcmp(rows[i].kind, "instruction");
        struct profile_spread *slots =
            rows[i].absent ? NULL : loader_allocate(loader, profile->slot_count, sizeof *slots);
        *series = (struct profile_series){rows[i].absent, slots};
        if (slots &&
            !blob_get_spread(rows[i].slots, profile->slot_count, is_time ? 1e-9 : 1, slots))
            loader_fail(loader, "a timeline is malformed");
    }
    for (size_t i = 0; i < ACTIVITY_COUNT; i++)
        if (profile->activity[i].absent)
            loader_fail(loader, "the timeline of %s is missing", activity_names[i]);
}

static int compare_rank(const void *key, const void *rank)
{
    return COMPARE(*(const uint32_t *)key, ((const struct profile_rank *)rank)->rank);
}

static const struct stored_timeline *find_timeline(const struct profile *profile, uint32_t rank)
{
    for (size_t i = 0; i < profile->storage->timeline_count; i++)
        if (profile->storage->timelines[i].rank == rank)
            return &profile->storage->timelines[i];
    return NULL;
}

/* Each is decoded once here, so that asking for it later cannot fail. */
static void load_timelines(struct loader *loader, struct profile *profile)
{
    struct profile_storage *storage = profile->storage;
#define ROW struct stored_timeline
    storage->timelines = LOAD("map_timelines", &storage->timeline_count,
                              INDEX(OPTIONAL_INDEX, rank, profile->run.processes),
                              MEMBER(BLOB, slots), MEMBER(BLOB, stacks));
#undef ROW
    struct profile_rank_slot *slots = loader_allocate(loader, profile->slot_count, sizeof *slots);
    for (size_t i = 0; i < storage->timeline_count && !loader->fault[0]; i++) {
        const struct stored_timeline *timeline = &storage->timelines[i];
        struct profile_rank *rank = bsearch(&timeline->rank, profile->ranks, profile->rank_count,
                                            sizeof *rank, compare_rank);
        if (rank)
            rank->detailed = true;
        if (!blob_get_cells(timeline->stacks, profile, THREAD_MAIN, NULL, NULL) ||
            (timeline->rank != PROFILE_NONE &&
             (!rank || !blob_get_timeline(timeline->slots, profile->slot_count, slots))))
            loader_fail(loader, "a timeline is malformed");
    }
    if (!find_timeline(profile, PROFILE_NONE))
        loader_fail(loader, "the timeline of its stacks is missing");
}

struct profile *profile_open(const char *path, struct error *error)
{
    uint64_t file_bytes;
    int fd = map_open_recognized(path, &file_bytes, error);
    if (fd < 0)
        return NULL;
    struct profile *profile = calloc(1, sizeof *profile + sizeof *profile->storage);
    if (!profile) {
        close(fd);
        error_set(error, ENOMEM, "cannot read %s: %m", path);
        return NULL;
    }
    profile->storage = (struct profile_storage *)(profile + 1);

    struct loader loader;
    loader_open(&loader, fd, file_bytes, profile->storage);
    load_run(&loader, profile);
    load_code(&loader, profile);
    load_regions(&loader, profile);
    load_nodes(&loader, profile);
    load_instructions(&loader, profile);
    load_ranks(&loader, profile);
    load_usage(&loader, profile);
    load_outputs(&loader, profile);
    load_series(&loader, profile);
    load_timelines(&loader, profile);
    load_gpu(&loader, profile);
    load_bands(&loader, profile);
    loader_close(&loader);
    close(fd);
    if (!loader.fault[0])
        return profile;

    profile_close(profile);
    int code = loader.is_out_of_memory ? ENOMEM : loader.database.io_errno;
    if (code)
        error_set(error, code, "cannot read %s: %m", path);
    else
        error_set(error, EBADMSG, "%s is damaged: %s", path, loader.fault);
    return NULL;
}

void profile_close(struct profile *profile)
{
    if (profile)
        storage_free(profile->storage);
    free(profile);
}

static int not_detailed(uint32_t rank, struct error *error)
{
    return error_set(error, ENOENT, "the profile holds only the totals of rank %u", rank);
}

static int visit_stacks(const struct profile *profile, uint32_t rank, enum thread_class threads,
                        profile_stack_visitor *visit, void *context, struct error *error)
{
    const struct stored_timeline *timeline = find_timeline(profile, rank);
    if (!timeline)
        return not_detailed(rank, error);
    blob_get_cells(timeline->stacks, profile, threads, visit, context);
    return 0;
}

int profile_stack_seconds(const struct profile *profile, uint32_t rank,
                          profile_stack_visitor *visit, void *context, struct error *error)
{
    return visit_stacks(profile, rank, THREAD_MAIN, visit, context, error);
}

int profile_worker_seconds(const struct profile *profile, uint32_t rank,
                           profile_stack_visitor *visit, void *context, struct error *error)
{
    return visit_stacks(profile, rank, THREAD_WORKER, visit, context, error);
}

int profile_rank_series(const struct profile *profile, uint32_t rank,
                        struct profile_rank_slot *slots, struct error *error)
{
    const struct stored_timeline *timeline = find_timeline(profile, rank);
    if (!timeline || rank == PROFILE_NONE)
        return not_detailed(rank, error);
    for (size_t i = 0; i < profile->slot_count; i++)
        slots[i] = (struct profile_rank_slot){0};
    blob_get_timeline(timeline->slots, profile->slot_count, slots);
    return 0;
}
