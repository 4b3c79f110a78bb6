#include "sampler/watcher/proc.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>

#include "sampler/kernel.h"

long proc_reread(int *fd, const char *path, char *text, size_t size)
{
    if (*fd < 0)
        *fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    long length = *fd < 0 ? -1 : syscall(SYS_pread64, *fd, text, size - 1, 0L);
    text[larger(length, 0)] = '\0';
    return length;
}

long proc_read(const char *path, char *text, size_t size)
{
    int fd = -1;
    long length = proc_reread(&fd, path, text, size);
    if (fd >= 0)
        syscall(SYS_close, fd);
    return length;
}

long proc_read_thread(pid_t thread, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", thread, name);
    return proc_read(path, text, size);
}

/* Not opendir(): the watcher never calls the program's allocator. */
int directory_visit(const char *path, int (*visit)(const char *name, int own_fd, void *context),
                    void *context)
{
    int fd = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return -1;
    _Alignas(struct dirent64) char entries[4096];
    int result = 0;
    for (long size; !result && (size = syscall(SYS_getdents64, fd, entries, sizeof entries)) > 0;) {
        for (long at = 0; !result && at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            if (entry->d_name[0] != '.')
                result = visit(entry->d_name, fd, context);
            at += entry->d_reclen;
        }
    }
    syscall(SYS_close, fd);
    return result;
}
