/* Telling a .map file of ours from everything else, before SQLite sees it. */
#ifndef MERGE_MAP_RECOGNIZE_H
#define MERGE_MAP_RECOGNIZE_H

#include <stdint.h>

#include "common/error.h"

/* Returns a descriptor and the file's size, or -1 with a line that says what the file is. */
int map_open_recognized(const char *path, uint64_t *file_bytes, struct error *error);

#endif
