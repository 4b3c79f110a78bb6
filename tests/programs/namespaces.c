/* namespaces DIRECTORY PROGRAM...: enters new user and mount namespaces, which the kernel refuses
 * to a process with two threads. Then it hides DIRECTORY, as a container would, and runs PROGRAM.
 */
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "work.h"

NAMED static void work_inside(void)
{
    burn(0.3);
}

static void write_file(const char *path, const char *format, unsigned id)
{
    FILE *file = fopen(path, "w");
    CHECK(file && fprintf(file, format, id) > 0 && fclose(file) == 0);
}

int main(int argc, char **argv)
{
    unsigned user = getuid();
    unsigned group = getgid();
    CHECK(argc > 2 && unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0);
    write_file("/proc/self/uid_map", "0 %u 1", user);
    write_file("/proc/self/setgroups", "deny", 0);
    write_file("/proc/self/gid_map", "0 %u 1", group);
    int directory = open(".", O_RDONLY);
    CHECK(setns(open("/proc/self/ns/mnt", O_RDONLY), CLONE_NEWNS) == 0 && fchdir(directory) == 0);
    work_inside();
    CHECK(mount("none", argv[1], "tmpfs", 0, NULL) == 0);
    execvp(argv[2], argv + 2);
    return 1;
}
