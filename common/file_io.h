/* Opening a file that may be anything, and moving its bytes. A failure gives -1 and errno alone. */
#ifndef COMMON_FILE_IO_H
#define COMMON_FILE_IO_H

#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* Opens for reading without waiting on a pipe or a device. Fails with EISDIR for a directory, and
 * with ENODEV for anything else that is not a regular file. */
int file_open_regular(const char *path, struct stat *status);

/* Moves all `size` bytes or fails; reading past the end gives ENODATA. */
int file_read_at(int fd, void *buffer, size_t size, uint64_t offset);
int file_write_at(int fd, const void *buffer, size_t size, uint64_t offset);

#endif
