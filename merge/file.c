#include "merge/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "merge/memory.h"

/* statfs() types. FUSE is left out, since containers mount their images with it. */
static const uint32_t shared_file_systems[] = {
    0x00006969, /* NFS */
    0x0bd00bd0, /* Lustre */
    0x47504653, /* GPFS */
    0x19830326, /* BeeGFS */
    0x00c36400, /* Ceph */
    0xaad7aaea, /* PanFS */
    0x5346414f, /* AFS */
    0xff534d42, /* CIFS */
    0xfe534d42, /* SMB2 */
};

int file_open_regular(const char *path, struct stat *status)
{
    if (stat(path, status) < 0)
        return -1;
    if (S_ISREG(status->st_mode)) {
        int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (fd < 0 || (fstat(fd, status) == 0 && S_ISREG(status->st_mode)))
            return fd;
        close(fd);
    }
    errno = S_ISDIR(status->st_mode) ? EISDIR : ENODEV;
    return -1;
}

int file_read_at(int fd, void *buffer, size_t size, uint64_t offset)
{
    /* A live spool must be seen in the order of our reads, which a system call does not ensure. */
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    for (size_t done = 0; done < size;) {
        ssize_t length = pread(fd, (char *)buffer + done, size - done, (off_t)(offset + done));
        if (length == 0)
            errno = ENODATA;
        if (length > 0)
            done += (size_t)length;
        else if (errno != EINTR)
            return -1;
    }
    return 0;
}

int file_write_at(int fd, const void *buffer, size_t size, uint64_t offset)
{
    while (size > 0) {
        ssize_t length = TEMP_FAILURE_RETRY(pwrite(fd, buffer, size, (off_t)offset));
        if (length < 0)
            return -1;
        buffer = (const char *)buffer + length;
        size -= (size_t)length;
        offset += (size_t)length;
    }
    return 0;
}

uint64_t file_modified_ns(const struct stat *status)
{
    return (uint64_t)status->st_mtim.tv_sec * 1000000000 + (uint64_t)status->st_mtim.tv_nsec;
}

/* Not mkstemp(): the file is the user's, and its mode follows their umask. */
static int create_temporary(const char *path, char **temporary)
{
    for (int attempt = 0;; attempt++) {
        *temporary = memory_format("%s.%d-%d.new", path, (int)getpid(), attempt);
        int fd = open(*temporary, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST || attempt == 100)
            return fd;
        free(*temporary);
    }
}

int file_build(const char *path, int (*fill)(int fd, void *context), void *context,
               struct error *error)
{
    char *temporary;
    int fd = create_temporary(path, &temporary);
    int code = fd < 0 ? errno : 0;
    if (fd >= 0) {
        if (fill(fd, context) < 0)
            code = errno;
        if (close(fd) < 0 && !code)
            code = errno;
        if (!code && rename(temporary, path) < 0)
            code = errno;
        if (code)
            unlink(temporary);
    }
    free(temporary);
    return code ? error_set(error, code, "cannot write %s: %m", path) : 0;
}

bool file_is_shared(const char *path)
{
    struct statfs system;
    if (statfs(path, &system) < 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(shared_file_systems); i++)
        if ((uint32_t)system.f_type == shared_file_systems[i])
            return true;
    return false;
}

const char *path_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}
