#include "sampler/watcher/stack_tree.h"

#include "sampler/signal/handler.h"
#include "sampler/watcher/modules.h"
#include "sampler/watcher/openmp.h"
#include "sampler/watcher/spool_file.h"

enum {
    ROOT = 0,
    TRUNCATED = 1,
    UNSAMPLED = 2,
    NO_ROOM = SPOOL_NODES,
    FIRST_INDEX_SIZE = 1024,
    LAST_INDEX_SIZE = 128 * 1024,
    MEMO_BITS = 12
};

/* Open addressing; holds nodes, and the root marks a free entry. */
static uint32_t node_index[LAST_INDEX_SIZE];
static size_t index_size = FIRST_INDEX_SIZE;

/* Spares most frames the search for their module. */
static struct memo {
    uintptr_t address;
    uint32_t parent_and_kind;
    uint32_t node;
} memos[1 << MEMO_BITS];
static unsigned memo_generation;

static uint64_t mix(uint64_t a, uint32_t b)
{
    return (a ^ (uint64_t)b << 32 ^ b) * UINT64_C(0x9e3779b97f4a7c15);
}

static uint32_t *find(struct spool_node node)
{
    uint64_t place = (uint64_t)node.module << 48 | (uint64_t)node.kind << 60 | node.address;
    for (uint64_t hash = mix(place, node.parent * 0x9e3779b1U) >> 47;; hash++) {
        uint32_t *entry = &node_index[hash & (index_size - 1)];
        if (*entry == ROOT || memcmp(&spool->nodes[*entry], &node, sizeof node) == 0)
            return entry;
    }
}

static void grow_index(void)
{
    index_size *= 2;
    memset(node_index, 0, index_size * sizeof *node_index);
    for (uint32_t i = ROOT + 1; i < spool->header.node_count; i++)
        *find(spool->nodes[i]) = i;
}

static uint32_t intern_code(struct spool_node node, const struct code_place *place,
                            uintptr_t address)
{
    uint32_t count = spool->header.node_count;
    if (count >= index_size / 2 && index_size < LAST_INDEX_SIZE)
        grow_index();
    uint32_t *entry = find(node);
    if (*entry != ROOT)
        return *entry;
    if (count == SPOOL_NODES) {
        spool_set_flag(spool, SPOOL_NODES_FULL);
        return NO_ROOM;
    }
    if (!spool_reserve(&spool->nodes[count], sizeof node))
        return NO_ROOM;
    spool->nodes[count] = node;
    openmp_note_node(count, node.parent, place, address);
    SPOOL_PUBLISH(spool->header.node_count, count + 1);
    return *entry = count;
}

static uint32_t intern(struct spool_node node)
{
    return intern_code(node, NULL, 0);
}

void stack_tree_init(void)
{
    intern((struct spool_node){.kind = FRAME_ROOT});
    intern((struct spool_node){.kind = FRAME_TRUNCATED});
    intern((struct spool_node){.kind = FRAME_UNSAMPLED});
}

static uint32_t add_address(uint32_t parent, uintptr_t address, enum frame_kind kind,
                            bool in_dlclose)
{
    struct code_place place;
    /* During dlclose, an address may belong to a library that has gone and been replaced. */
    if (!modules_locate(address - (kind == FRAME_RETURN), &place) ||
        (in_dlclose && !place.is_permanent))
        return intern((struct spool_node){.parent = parent, .kind = FRAME_UNKNOWN});
    if (place.is_sampler)
        return parent;
    struct spool_node node = {parent, place.address + (kind == FRAME_RETURN), place.module,
                              (uint16_t)kind};
    return intern_code(node, &place, address - (kind == FRAME_RETURN));
}

static uint32_t add_frame(uint32_t parent, uintptr_t address, enum frame_kind kind)
{
    struct memo *memo = &memos[mix(address, parent) >> (64 - MEMO_BITS)];
    uint32_t parent_and_kind = parent * FRAME_KIND_COUNT + kind;
    if (memo->address == address && memo->parent_and_kind == parent_and_kind)
        return memo->node;
    uint32_t node = add_address(parent, address, kind, false);
    if (node != NO_ROOM && spool->nodes[node].kind != FRAME_UNKNOWN)
        *memo = (struct memo){address, parent_and_kind, node};
    return node;
}

uint32_t stack_tree_add(const struct sample *sample, const uintptr_t *frames)
{
    if (memo_generation != modules_generation()) {
        memo_generation = modules_generation();
        memset(memos, 0, sizeof memos);
    }
    uint32_t node = sample->flags & SAMPLE_TRUNCATED ? TRUNCATED : ROOT;
    uint32_t next = node;
    for (unsigned i = sample->depth; i-- > 0 && next != NO_ROOM;) {
        enum frame_kind kind =
            i == 0 && (sample->flags & SAMPLE_INTERRUPTED) ? FRAME_SAMPLED : FRAME_RETURN;
        next = sample->flags & SAMPLE_IN_DLCLOSE ? add_address(node, frames[i], kind, true)
                                                 : add_frame(node, frames[i], kind);
        node = next == NO_ROOM ? node : next;
    }
    if (sample->call != CALL_NONE) {
        struct spool_node call = {.parent = node, .address = sample->call, .kind = FRAME_CALL};
        next = intern(call);
        node = next == NO_ROOM ? node : next;
    }
    return node == ROOT ? TRUNCATED : node;
}

uint32_t stack_tree_unsampled(uintptr_t routine)
{
    uint32_t node = routine ? add_address(ROOT, routine, FRAME_EXACT, false) : ROOT;
    if (node != NO_ROOM)
        node = intern((struct spool_node){.parent = node, .kind = FRAME_UNSAMPLED});
    return node == NO_ROOM ? UNSAMPLED : node;
}
