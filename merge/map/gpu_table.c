#include "merge/map/gpu_table.h"

#include <string.h>

#include "merge/map/blobs.h"
#include "merge/map/columns.h"
#include "merge/map/schema.h"

enum {
    SPARE_CELLS = 6 * 1024
};

static const struct {
    const char *name; /* as in the public tables */
    const char *title;
} gpu_work_table[GPU_WORK_KIND_COUNT] = {
#define X(constant, name, title) {name, title},
    GPU_WORK_KINDS(X)
#undef X
};

void map_write_gpu(struct rows *rows, const struct map_content *content)
{
    struct gpu_use *gpu = content->gpu;
    const char *absent = gpu_commonest_absence(content->digest, GPU_TRACE);
    if (!(gpu->flags & GPU_ATTACHED) && !absent)
        return;
    rows_begin(rows, "map_gpu_work");
    for (uint32_t i = 0; i < gpu->totals.count; i++) {
        const struct gpu_total *total = table_at(&gpu->totals, i);
        rows_index(rows, i);
        rows_text(rows, gpu_work_table[total->kind].name);
        rows_text(rows, digest_text(content->digest, total->name));
        rows_index(rows, total->node);
        rows_count(rows, total->calls);
        rows_count(rows, total->bytes);
        rows_ns(rows, total->ns);
    }

    rows_execute(rows, SCHEMA_GPU_TABLE);
    rows_begin(rows, "map_gpu");
    rows_text(rows, gpu->totals.count ? NULL : absent);
    rows_count(rows, gpu->ranks);
    rows_ns(rows, gpu->ranks_ns);
    rows_count(rows, gpu->dropped);
    byte_array blob = {0};
    cells_compact(&gpu->cells, SPARE_CELLS);
    blob_put_cells(&blob, &gpu->cells, content->spread->slot_count);
    rows_compressed(rows, &blob);
}

struct summary_row {
    struct profile_gpu gpu;
    struct cursor cells;
};

struct work_row {
    const char *kind;
    struct profile_gpu_work work;
};

/* The cells' tracks are numbered by work, where those of stacks are by node. */
static bool visit_cells(const struct profile *profile, profile_stack_visitor *visit, void *context)
{
    struct profile bounds = {.node_count = profile->gpu.work_count,
                             .slot_count = profile->slot_count};
    return blob_get_cells(profile->storage->gpu_cells, &bounds, THREAD_MAIN, visit, context);
}

static void load_work(struct loader *loader, struct profile *profile)
{
    struct profile_gpu *gpu = &profile->gpu;
#define ROW struct work_row
    const struct work_row *rows =
        LOAD("map_gpu_work", &gpu->work_count, MEMBER(TEXT, kind), COLUMN("name", TEXT, work.name),
             FIELD("node", OPTIONAL_INDEX, work.node, profile->node_count, false),
             COLUMN("calls", 64, work.calls), COLUMN("bytes", 64, work.bytes),
             COLUMN("ns", NS, work.seconds));
#undef ROW
    gpu->work = loader_allocate(loader, gpu->work_count, sizeof *gpu->work);
    for (size_t i = 0; gpu->work && i < gpu->work_count; i++) {
        struct profile_gpu_work *work = &gpu->work[i];
        *work = rows[i].work;
        /* A direction that a later release adds reads as the last that we know. */
        while (work->kind < GPU_WORK_KIND_COUNT - 1 &&
               strcmp(gpu_work_table[work->kind].name, rows[i].kind) != 0)
            work->kind++;
        if (work->kind != GPU_KERNEL)
            work->name = gpu_work_table[work->kind].title;
    }
}

void load_gpu(struct loader *loader, struct profile *profile)
{
    if (!loader_has_table(loader, "map_gpu")) {
        const char *absent = profile->metric[METRIC_GPU_BUSY].absent;
        profile->gpu.absent = absent ? absent : NO_GPU_REASON;
        return;
    }
    size_t count;
#define ROW struct summary_row
    const struct summary_row *row =
        LOAD("map_gpu", &count, COLUMN("absent", OPTIONAL_TEXT, gpu.absent),
             COLUMN("ranks", 32, gpu.ranks), COLUMN("ranks_ns", NS, gpu.rank_seconds),
             COLUMN("dropped", 64, gpu.dropped), MEMBER(BLOB, cells));
#undef ROW
    if (count != 1) {
        loader_fail(loader, "the summary of its GPU work is missing");
        return;
    }
    profile->gpu = row->gpu;
    profile->storage->gpu_cells = row->cells;
    load_work(loader, profile);
    if (!loader->fault[0] && !visit_cells(profile, NULL, NULL))
        loader_fail(loader, "a timeline is malformed");
}

void profile_gpu_seconds(const struct profile *profile, profile_stack_visitor *visit, void *context)
{
    if (profile->gpu.work_count)
        visit_cells(profile, visit, context);
}
