/* Tries in each way to start a program that cannot be run, and then works. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "work.h"

NAMED static void work(void)
{
    burn(1.2); /* too long to be taken for one more small command */
}

int main(void)
{
    char *arguments[] = {"none", NULL};
    CHECK(execvp("no-such-program", arguments) == -1);
    CHECK(execv("no-such-program", arguments) == -1 && errno == ENOENT);
    CHECK(execv("/no/such/program", arguments) == -1 && errno == ENOENT);
    CHECK(execv("/", arguments) == -1 && errno == EACCES);

    /* The C library also has an old posix_spawn(), which would hand this file to the shell. */
    pid_t child;
    int fd = open("no-interpreter", O_WRONLY | O_CREAT, 0700);
    CHECK(write(fd, "true\n", 5) == 5 && close(fd) == 0);
    CHECK(posix_spawn(&child, "./no-interpreter", NULL, NULL, arguments, environ) == ENOEXEC);
    CHECK(posix_spawnp(&child, "./no-interpreter", NULL, NULL, arguments, environ) == ENOEXEC);
    work();
    return 0;
}
