#include "merge/regions.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

#include "common/openmp.h"
#include "merge/file.h"
#include "merge/resolve.h"
#include "merge/symbols/names.h"

/* Of a node and all beneath it. */
struct times {
    double main;
    double main_wait;
    double work; /* all threads */
    bool has_openmp_work;
};

struct site {
    uint32_t function;
    uint32_t file;
    uint32_t line;
    uint32_t chief; /* the visit that stands for it */
    bool starts_team;
    struct times times;
    struct times in_bodies;
};

/* A body as entered from one site; from NO_INDEX, by workers. A body that ends in a call may have
 * jumped to the callee, which then looks like a second body. */
struct visit {
    uint32_t site;
    uint32_t body;
    uint32_t region;
    struct times times;
};

struct finder {
    struct stacks *stacks;
    struct digest *digest;
    struct regions *regions;
    struct table sites;
    struct table visits;
    struct position {
        bool is_inside; /* the runtime, or a body */
        uint32_t site;
        uint32_t visit;
    } * positions;
};

static void times_add(struct times *sum, struct times more)
{
    sum->main += more.main;
    sum->main_wait += more.main_wait;
    sum->work += more.work;
    sum->has_openmp_work |= more.has_openmp_work;
}

static struct times *subtree_times(const struct stacks *stacks)
{
    struct times *times = memory_zeroed(stacks->nodes.count, sizeof *times);
    for (size_t i = 0; i < stacks->cells.count; i++) {
        uint64_t track = cell_track(stacks->cells.items[i]);
        double ns = (double)stacks->cells.items[i].ns;
        double main = track_thread_class(track) == THREAD_MAIN ? ns : 0;
        bool waits = track_activity(track) == ACTIVITY_OPENMP_WAIT;
        times_add(&times[track_node(track)],
                  (struct times){main, waits ? main : 0, waits ? 0 : ns,
                                 track_activity(track) == ACTIVITY_OPENMP});
    }
    const struct stack_node *nodes = stacks->nodes.records;
    for (uint32_t i = stacks->nodes.count; i-- > 0;)
        if (nodes[i].parent != NO_INDEX)
            times_add(&times[nodes[i].parent], times[i]);
    return times;
}

static struct stack_function *function_at(const struct finder *finder, uint32_t index)
{
    return table_at(&finder->stacks->functions, index);
}

static const char *name_of(const struct finder *finder, uint32_t function)
{
    return digest_text(finder->digest, function_at(finder, function)->name);
}

static const char *path_of(const struct finder *finder, uint32_t function)
{
    uint32_t index = function_at(finder, function)->module;
    const struct module *modules = finder->digest->modules.records;
    return index == NO_INDEX ? "" : digest_text(finder->digest, modules[index].path);
}

static uint32_t enter_runtime(struct finder *finder, const struct stack_node *node,
                              struct times times)
{
    if (node->parent == NO_INDEX)
        return NO_INDEX;
    const struct stack_node *caller = table_at(&finder->stacks->nodes, node->parent);
    struct site key = {.function = caller->function, .file = caller->file, .line = caller->line};
    key.chief = NO_INDEX;
    uint32_t index = table_intern(&finder->sites, &key);
    struct site *site = table_at(&finder->sites, index);
    const char *entry = name_of(finder, node->function);
    site->starts_team |=
        text_starts_with(entry, "GOMP_parallel") || strcmp(entry, "__kmpc_fork_call") == 0;
    times_add(&site->times, times);
    return index;
}

static uint32_t enter_body(struct finder *finder, uint32_t site, uint32_t body, struct times times)
{
    struct visit key = {.site = site, .body = body, .region = NO_INDEX};
    uint32_t index = table_intern(&finder->visits, &key);
    times_add(&((struct visit *)table_at(&finder->visits, index))->times, times);
    if (site != NO_INDEX)
        times_add(&((struct site *)table_at(&finder->sites, site))->in_bodies, times);
    return index;
}

static void walk(struct finder *finder)
{
    struct times *times = subtree_times(finder->stacks);
    for (uint32_t i = 0; i < finder->stacks->nodes.count; i++) {
        const struct stack_node *node = table_at(&finder->stacks->nodes, i);
        struct position *here = &finder->positions[i];
        *here = node->parent == NO_INDEX ? (struct position){false, NO_INDEX, NO_INDEX}
                                         : finder->positions[node->parent];
        const char *path = path_of(finder, node->function);
        if (is_openmp_runtime(path)) {
            if (!here->is_inside)
                here->site = enter_runtime(finder, node, times[i]);
            here->is_inside = true;
        } else if (here->is_inside && here->visit == NO_INDEX &&
                   (times[i].has_openmp_work ||
                    (path[0] && module_role_of(path) == MODULE_PROGRAM))) {
            here->visit = enter_body(finder, here->site, node->function, times[i]);
        }
    }
    free(times);
}

static bool is_outlined(const struct finder *finder, uint32_t body)
{
    return body != NO_INDEX && name_is_region(name_of(finder, body));
}

/* Where the main thread was only seen waiting, the directive's line tells the workers' body. */
static uint32_t body_at_line(const struct finder *finder, const struct site *site)
{
    const struct visit *visits = finder->visits.records;
    for (uint32_t i = 0; i < finder->visits.count && site->line; i++)
        if (is_outlined(finder, visits[i].body) &&
            function_at(finder, visits[i].body)->file == site->file &&
            name_region_line(name_of(finder, visits[i].body)) == site->line)
            return visits[i].body;
    return NO_INDEX;
}

static void choose_chiefs(struct finder *finder)
{
    struct site *sites = finder->sites.records;
    const struct visit *visits = finder->visits.records;
    for (uint32_t i = 0; i < finder->visits.count; i++) {
        if (visits[i].site == NO_INDEX)
            continue;
        uint32_t *chief = &sites[visits[i].site].chief;
        int order = *chief == NO_INDEX ? 1
                                       : is_outlined(finder, visits[i].body) -
                                             is_outlined(finder, visits[*chief].body);
        if (order > 0 || (order == 0 && visits[i].times.work > visits[*chief].times.work))
            *chief = i;
    }
    for (uint32_t i = 0; i < finder->sites.count; i++) {
        if (sites[i].chief != NO_INDEX)
            continue;
        uint32_t body = body_at_line(finder, &sites[i]);
        if (body != NO_INDEX || sites[i].starts_team)
            sites[i].chief = enter_body(finder, i, body, (struct times){0});
    }
}

static struct region new_region(struct finder *finder, const struct site *site, uint32_t body)
{
    struct region region = {
        .function = site->function, .outlined = body, .file = site->file, .line = site->line};
    region.order_found = (uint32_t)finder->regions->list.count;
    if (!is_outlined(finder, body))
        return region;
    const char *name = name_of(finder, body);
    if (name_region_line(name) && function_at(finder, body)->file != NO_INDEX) {
        region.file = function_at(finder, body)->file;
        region.line = name_region_line(name);
    }
    /* Functions are not looked up by name any more, so the key can change. */
    if (text_starts_with(name, REGION_MARK)) {
        char *whole = memory_format("%s %s", name_of(finder, site->function), name);
        function_at(finder, body)->name = strings_add(&finder->digest->strings, whole);
        free(whole);
    }
    return region;
}

/* One region for each outlined function; without such a name, one for each site. */
static void assign_regions(struct finder *finder)
{
    struct visit *visits = finder->visits.records;
    struct table keys = SET_OF(uint32_t[2]);
    for (uint32_t i = 0; i < finder->visits.count; i++) {
        if (visits[i].site == NO_INDEX)
            continue;
        const struct site *site = table_at(&finder->sites, visits[i].site);
        uint32_t body = visits[is_outlined(finder, visits[i].body) ? i : site->chief].body;
        uint32_t key[2] = {body, is_outlined(finder, body) ? NO_INDEX : visits[i].site};
        visits[i].region = table_intern(&keys, key);
        if (visits[i].region == finder->regions->list.count) {
            struct region region = new_region(finder, site, body);
            ARRAY_APPEND(&finder->regions->list, region);
        }
    }
    table_free(&keys);
}

/* The workers' time in a body is shared among the sites that entered it, and a site's time in the
 * runtime among its bodies, each in proportion to the work of the thread that started them. */
static void add_times(struct finder *finder)
{
    struct visit *visits = finder->visits.records;
    double *weights = memory_zeroed(finder->stacks->functions.count, sizeof *weights);
    double *site_weights = memory_zeroed(finder->sites.count, sizeof *site_weights);
    for (uint32_t i = 0; i < finder->visits.count; i++) {
        if (visits[i].site == NO_INDEX)
            continue;
        site_weights[visits[i].site] += visits[i].times.work + 1;
        if (visits[i].body != NO_INDEX)
            weights[visits[i].body] += visits[i].times.work + 1;
    }
    for (uint32_t i = 0; i < finder->visits.count; i++) {
        const struct visit *visit = &visits[i];
        if (visit->site == NO_INDEX)
            continue;
        const struct site *site = table_at(&finder->sites, visit->site);
        struct region *region = &finder->regions->list.items[visit->region];
        double weight = visit->times.work + 1;
        double in_runtime =
            fmax(site->times.main - site->in_bodies.main, 0) * weight / site_weights[visit->site];
        region->ns += visit->times.main + in_runtime;
        region->main_wait_ns += visit->times.main_wait + in_runtime;
        region->work_ns += visit->times.work;

        uint32_t workers =
            table_find(&finder->visits, &(struct visit){.site = NO_INDEX, .body = visit->body});
        if (workers != NO_INDEX) {
            region->work_ns += visits[workers].times.work * weight / weights[visit->body];
            visits[workers].region = visit->region;
        }
    }
    free(weights);
    free(site_weights);
}

/* Ranks may have teams of different sizes, so waiting is reckoned from their mean. */
static void add_waiting(struct regions *regions, const struct digest *digest)
{
    uint64_t largest = 1;
    double ns = 0;
    double team_ns = 0;
    for (size_t i = 0; i < digest->ranks.count; i++) {
        const struct rank *rank = &digest->ranks.items[i];
        double own = (double)rank->activity_ns[ACTIVITY_OPENMP] +
                     (double)rank->activity_ns[ACTIVITY_OPENMP_WAIT];
        largest = MAX(largest, rank->openmp_threads);
        ns += own;
        team_ns += own * (double)MAX(rank->openmp_threads, 1);
    }
    for (size_t i = 0; i < regions->list.count; i++) {
        struct region *region = &regions->list.items[i];
        region->threads = (uint32_t)largest;
        region->wait_ns =
            fmax(region->ns * (ns > 0 ? team_ns / ns : 1) - region->work_ns, region->main_wait_ns);
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct region *a = left;
    const struct region *b = right;
    return a->ns != b->ns ? COMPARE(b->ns, a->ns) : COMPARE(a->order_found, b->order_found);
}

/* Drops the regions that no main thread entered. */
static void sort_and_mark_nodes(struct finder *finder)
{
    struct regions *regions = finder->regions;
    uint32_t *numbers = memory_zeroed(regions->list.count, sizeof *numbers);
    if (regions->list.count > 0)
        qsort(regions->list.items, regions->list.count, sizeof(struct region), longest_first);
    for (uint32_t i = (uint32_t)regions->list.count; i-- > 0;) {
        bool is_kept = regions->list.items[i].ns > 0;
        numbers[regions->list.items[i].order_found] = is_kept ? i : NO_INDEX;
        regions->list.count -= !is_kept;
    }
    const struct site *sites = finder->sites.records;
    const struct visit *visits = finder->visits.records;
    for (uint32_t i = 0; i < finder->stacks->nodes.count; i++) {
        struct position here = finder->positions[i];
        if (here.visit == NO_INDEX && here.site != NO_INDEX)
            here.visit = sites[here.site].chief;
        uint32_t region = here.visit == NO_INDEX ? NO_INDEX : visits[here.visit].region;
        regions->of_node[i] = region == NO_INDEX ? NO_INDEX : numbers[region];
    }
    free(numbers);
}

void regions_find(struct regions *regions, struct stacks *stacks, struct digest *digest)
{
    *regions = (struct regions){.of_node = memory_zeroed(stacks->nodes.count, sizeof(uint32_t))};
    struct finder finder = {
        .stacks = stacks,
        .digest = digest,
        .regions = regions,
        .sites = TABLE_OF(struct site, chief),
        .visits = TABLE_OF(struct visit, region),
        .positions = memory_zeroed(stacks->nodes.count, sizeof *finder.positions),
    };
    walk(&finder);
    choose_chiefs(&finder);
    assign_regions(&finder);
    add_times(&finder);
    add_waiting(regions, digest);
    sort_and_mark_nodes(&finder);
    table_free(&finder.sites);
    table_free(&finder.visits);
    free(finder.positions);
}

void regions_free(struct regions *regions)
{
    free(regions->list.items);
    free(regions->of_node);
}
