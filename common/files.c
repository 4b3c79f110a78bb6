#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/vfs.h>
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

const char *path_of_descriptor(char path[PATH_MAX], int fd)
{
    return path_format(path, "/proc/self/fd/%d", fd);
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

/* Some file systems give a new directory its parent's ACL, whatever mode is asked for. Where the
 * parent's group may already rename anything in it, that gives the group little more. */
static bool shares_with_group(const char *path)
{
    char parent[PATH_MAX];
    struct stat status;
    return stat(path_parent(parent, path), &status) == 0 &&
           (status.st_mode & (S_IWGRP | S_ISVTX)) == S_IWGRP;
}

static int check_private(const char *path, bool may_close, struct error *error)
{
    struct stat status;
    if (lstat(path, &status) < 0)
        return error_set(error, errno, "cannot open %s: %m", path);
    bool is_own = S_ISDIR(status.st_mode) && status.st_uid == geteuid();
    if (is_own && may_close && (status.st_mode & (S_IRWXG | S_IRWXO))) {
        int fd = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (fd >= 0 && fchmod(fd, status.st_mode & (S_ISGID | S_IRWXU)) == 0)
            fstat(fd, &status);
        if (fd >= 0)
            close(fd);
    }
    if (!is_own || (status.st_mode & S_IWOTH) ||
        ((status.st_mode & S_IWGRP) && !shares_with_group(path)))
        return error_set(error, EPERM, "%s is not a private directory of yours", path);
    return 0;
}

int directory_check_private(const char *path, struct error *error)
{
    return check_private(path, false, error);
}

int directory_make_private(const char *path, struct error *error)
{
    if (mkdir(path, 0700) < 0 && errno != EEXIST)
        return error_set(error, errno, "cannot create %s: %m", path);
    return check_private(path, true, error);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void directory_remove(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

static int write_then_name(const char *path, const void *data, size_t size, bool replaces,
                           struct error *error)
{
    char temporary[PATH_MAX];
    path_format(temporary, "%s.XXXXXX", path);
    int fd = mkostemp(temporary, O_CLOEXEC);
    if (fd < 0)
        return error_set(error, errno, "cannot write %s: %m", path);
    errno = ENOSPC; /* what a short write means */
    bool written = write(fd, data, size) == (ssize_t)size;
    bool named = close(fd) == 0 && written && (replaces ? rename : link)(temporary, path) == 0;
    int cause = errno;
    if (!named || !replaces)
        unlink(temporary);
    return named ? 0 : error_set(error, cause, "cannot write %s: %m", path);
}

int file_replace(const char *path, const void *data, size_t size, struct error *error)
{
    return write_then_name(path, data, size, true, error);
}

int file_create(const char *path, const void *data, size_t size, struct error *error)
{
    return write_then_name(path, data, size, false, error);
}

int file_read_exactly(const char *path, void *data, size_t size, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    struct stat status;
    ssize_t length = fd < 0 || fstat(fd, &status) < 0 ? -1
                     : S_ISREG(status.st_mode)        ? read(fd, data, size)
                                                      : 0;
    int cause = errno;
    if (fd >= 0)
        close(fd);
    if (length < 0)
        return error_set(error, cause, "cannot read %s: %m", path);
    if (status.st_uid != geteuid() && status.st_uid != 0)
        return error_set(error, EPERM, "%s belongs to another user", path);
    return length == (ssize_t)size && status.st_size == length
               ? 0
               : error_set(error, EBADMSG, "%s is damaged", path);
}

/* FUSE is left out, since containers mount their images with it. */
const char *path_shared_file_system(const char *path)
{
    static const struct {
        uint32_t type;
        const char *name;
    } shared[] = {{0x00006969, "NFS"},    {0x0bd00bd0, "Lustre"}, {0x47504653, "GPFS"},
                  {0x19830326, "BeeGFS"}, {0x00c36400, "Ceph"},   {0xaad7aaea, "PanFS"},
                  {0x5346414f, "AFS"},    {0xff534d42, "SMB"},    {0xfe534d42, "SMB"}};
    struct statfs system;
    if (statfs(path, &system) < 0)
        return NULL;
    for (size_t i = 0; i < sizeof shared / sizeof *shared; i++)
        if ((uint32_t)system.f_type == shared[i].type)
            return shared[i].name;
    return NULL;
}
