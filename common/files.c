#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_format(char path[PATH_MAX], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, PATH_MAX, format, arguments);
    va_end(arguments);
    if (length < 0 || length >= PATH_MAX)
        path[0] = '\0';
    return path;
}

const char *path_parent(char parent[PATH_MAX], const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return path_format(parent, ".");
    return path_format(parent, "%.*s", slash == path ? 1 : (int)(slash - path), path);
}

bool path_has_suffix(const char *path, const char *suffix)
{
    size_t length = strlen(path), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(path + length - suffix_length, suffix) == 0;
}

bool path_has_extension(const char *path, const char *extension)
{
    size_t length = strlen(path);
    size_t tail = strlen(extension);
    return length >= tail && strcasecmp(path + length - tail, extension) == 0;
}

bool path_exists(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0;
}

bool path_is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *directory_temporary(void)
{
    const char *directory = getenv("TMPDIR");
    return directory && *directory ? directory : "/tmp";
}

int directory_check_private(const char *path, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) < 0)
        return error_set(error, errno, "cannot open %s: %m", path);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        (status.st_mode & (S_IWGRP | S_IWOTH)))
        return error_set(error, EPERM, "%s is not a private directory of yours", path);
    return 0;
}

int directory_make_private(const char *path, struct error *error)
{
    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return error_set(error, errno, "cannot create %s: %m", path);
    return directory_check_private(path, error);
}

int file_replace(const char *path, const void *data, size_t size, struct error *error)
{
    char temporary[PATH_MAX];
    path_format(temporary, "%s.XXXXXX", path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return error_set(error, errno, "cannot write %s: %m", path);
    errno = ENOSPC; /* what a short write means */
    bool written = write(fd, data, size) == (ssize_t)size;
    if (close(fd) == 0 && written && rename(temporary, path) == 0)
        return 0;
    int cause = errno;
    unlink(temporary);
    return error_set(error, cause, "cannot write %s: %m", path);
}

int file_read_exactly(const char *path, void *data, size_t size, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return error_set(error, errno, "cannot read %s: %m", path);
    struct stat status;
    bool whole = fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
                 status.st_size == (off_t)size && read(fd, data, size) == (ssize_t)size;
    close(fd);
    return whole ? 0 : error_set(error, EBADMSG, "%s is damaged, or from another version", path);
}
