/* Writing a .map file. */
#ifndef MERGE_MAP_WRITER_H
#define MERGE_MAP_WRITER_H

#include "merge/map/rows.h"
#include "merge/outcome.h"
#include "merge/spread.h"

struct map_content {
    struct digest *digest; /* with its ranks in order */
    const struct outcome *outcome;
    struct stacks *stacks;
    struct spread *spread;
    const byte_array *sources;                   /* for each of stacks->files, or NULL */
    const struct spool_call_counts *call_counts; /* for each of digest->calls */
};

/* Compacts the content's cells on the way. */
int map_write(const char *path, struct map_content *content, struct error *error);

/* The part of it that writes libraries, files, functions, lines, nodes and calls. */
void map_write_code(struct rows *rows, const struct map_content *content);

#endif
