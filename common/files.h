/* Small operations on files and directories, done with the user's own rights. */
#ifndef COMMON_FILES_H
#define COMMON_FILES_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "common/error.h"

/* Formats a path. One that does not fit becomes "", which every system call refuses. */
const char *path_format(char path[PATH_MAX], const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Copies what stands before the last slash: "/" for "/a", "." for "a". */
const char *path_parent(char parent[PATH_MAX], const char *path);

/* The link in /proc that leads to an open file. */
const char *path_of_descriptor(char path[PATH_MAX], int fd);

bool path_has_suffix(const char *path, const char *suffix);
/* The same in any letter case. */
bool path_has_extension(const char *path, const char *extension);

bool path_exists(const char *path); /* a dangling link does */
bool path_is_directory(const char *path);

/* The name of the network file system that holds `path`, such as "NFS"; NULL for local storage. */
const char *path_shared_file_system(const char *path);

/* $TMPDIR, or /tmp if that is unset or empty. */
const char *directory_temporary(void);

/* Fails unless `path` is a real directory of this user's that nobody else can write, except a group
 * that may rename it anyway. Every directory that holds a run's data must pass this before it is
 * used. */
int directory_check_private(const char *path, struct error *error);

/* Makes a directory that only this user can enter, or closes an existing one to others as far as
 * the file system allows. Then it makes the check above. */
int directory_make_private(const char *path, struct error *error);

/* Removes all that it can of a directory and its contents, without following links or mounts. */
void directory_remove(const char *path);

/* Writes a small file under a temporary name and renames it. */
int file_replace(const char *path, const void *data, size_t size, struct error *error);

/* The same, but fails with EEXIST if the name is taken. The file system must have hard links. */
int file_create(const char *path, const void *data, size_t size, struct error *error);

/* Reads a regular file of this user's or root's that holds exactly `size` bytes. For any other size
 * it fails with EBADMSG, having read as much of its start as fits. */
int file_read_exactly(const char *path, void *data, size_t size, struct error *error);

/* Whether an array of text that was read from a file ends within its bounds. */
#define IS_TERMINATED(text) (memchr(text, '\0', sizeof(text)) != NULL)

#endif
