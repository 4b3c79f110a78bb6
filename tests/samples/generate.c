/* Writes a sample of each format into the working directory; `make samples` runs it. Nothing in
 * them comes from the machine that does. */
#include "common/files.h"
#include "merge/map/database.h"
#include "merge/merge.h"
#include "merge/pack.h"
#include "merge/spool_reader.h"
#include "tests/unit/merge/builder.h"

enum {
    RANKS = 4
};

static void add_frame(struct digest *digest, const char *function, const char *file, uint32_t line)
{
    uint32_t path = strings_add(&digest->strings, file);
    struct frame frame = {strings_add(&digest->strings, function), path, path, line};
    ARRAY_APPEND(&digest->frames, frame);
}

/* The example's binaries do not exist, so its two addresses get their places here. */
static void add_places(struct digest *digest)
{
    add_frame(digest, "main", "/opt/example/wave.c", 40);
    add_frame(digest, "solve", "/opt/example/solver.c", 25);
    add_frame(digest, "stencil", "/opt/example/solver.c", 12);
    for (uint32_t i = 0; i < 2; i++) {
        const struct node *node = table_at(&digest->nodes, i + 1);
        table_intern(&digest->places,
                     &(struct place){node->kind, node->module, node->address, i, i + 1,
                                     strings_add(&digest->strings, "GNU C17 12.2.0 -g -O2"),
                                     OPTIMISATION_ON,
                                     i ? INSTRUCTION_VECTOR_FLOAT_256 : INSTRUCTION_UNKNOWN});
        ((struct module *)table_at(&digest->modules, node->module))->has_lines = true;
    }
}

static int write_spool(const char *path, struct error *error)
{
    struct spool *spool = builder_example(0, RANKS);
    byte_array frame = {0};
    put_compressed(&frame, spool, sizeof *spool);
    int result = file_replace(path, frame.items, frame.count, error);
    free(frame.items);
    free(spool);
    return result;
}

static int write_pack(const char *path, struct error *error)
{
    struct digest node;
    digest_init(&node, 0);
    for (uint32_t rank = 0; rank < RANKS; rank++) {
        struct spool *spool = builder_example(rank, RANKS);
        struct digest digest;
        spool_digest(spool, &builder_host, &digest);
        digest_absorb(&node, &digest);
        digest_free(&digest);
        free(spool);
    }
    add_places(&node);
    int result = pack_write_digest(&node, path, error);
    digest_free(&node);
    return result;
}

int main(void)
{
    char spool[PATH_MAX];
    char pack[PATH_MAX];
    char map[PATH_MAX];
    const char *packs[] = {path_format(pack, "v%d" PACK_SUFFIX, PACK_VERSION)};
    path_format(spool, "v%d" SPOOL_SUFFIX ".zst", SPOOL_VERSION);
    path_format(map, "v%d.map", MAP_VERSION);
    setenv("TZ", "UTC0", 1);

    struct error error;
    struct merge_result result;
    if (write_spool(spool, &error) < 0 || write_pack(pack, &error) < 0 ||
        merge_packs(packs, 1, &(struct merge_options){0}, map, &result, &error) < 0) {
        message("%s", error.text);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
