/* Reading files that may be anything, and writing files that appear whole or not at all. */
#ifndef MERGE_FILE_H
#define MERGE_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

#include "common/error.h"

/* Opens for reading without waiting on a pipe or a device. Fails with EISDIR for a directory, and
 * with ENODEV for anything else that is not a regular file. */
int file_open_regular(const char *path, struct stat *status);

/* Moves all `size` bytes or fails; reading past the end gives ENODATA. */
int file_read_at(int fd, void *buffer, size_t size, uint64_t offset);
int file_write_at(int fd, const void *buffer, size_t size, uint64_t offset);

uint64_t file_modified_ns(const struct stat *status);

/* Has `fill` write a new file under a temporary name, which then becomes `path`. `fill` returns
 * -1 with errno set if it fails. */
int file_build(const char *path, int (*fill)(int fd, void *context), void *context,
               struct error *error);

/* Whether the file is on a file system that other nodes mount too. */
bool file_is_shared(const char *path);

const char *path_base_name(const char *path);
bool text_starts_with(const char *text, const char *start);

#endif
