/* Starts children in every way from a large heap, then replaces itself. The forked children do
 * work and I/O that must not show up as the parent's. */
#include <dlfcn.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "work.h"

enum {
    HEAP_BYTES = 256 << 20
};

static void reap(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

NAMED static void in_child(void)
{
    burn(0.02);
    CHECK(fsync(-1) == -1);
    CHECK(dlopen("libm.so.6", RTLD_NOW));
    exit(0);
}

NAMED static void in_parent(void)
{
    burn(0.5);
}

int main(int argc, char **argv)
{
    if (argc > 1) {
        sigset_t pending;
        burn(0.05);
        CHECK(sigpending(&pending) == 0 && sigisemptyset(&pending));
        puts("replaced");
        return 0;
    }
    static char *volatile heap;
    CHECK((heap = malloc(HEAP_BYTES)));
    memset(heap, 1, HEAP_BYTES);
    for (int i = 0; i < 10; i++) {
        pid_t child = i % 2 ? fork() : (pid_t)syscall(SYS_clone, (long)SIGCHLD, 0L, 0L, 0L, 0L);
        if (child == 0 && i % 2)
            in_child();
        if (child == 0)
            _exit(fsync(-1) + 1);
        reap(child);
    }
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        execlp("true", "true", NULL);
        _exit(1);
    }
    reap(child);
    CHECK(posix_spawnp(&child, "true", NULL, NULL, (char *[]){"true", NULL}, environ) == 0);
    reap(child);
    CHECK(system("echo system") == 0);     /* NOLINT(cert-env33-c) */
    FILE *pipe = popen("echo popen", "r"); /* NOLINT(cert-env33-c) */
    char line[16];
    CHECK(pipe && fgets(line, sizeof line, pipe) && pclose(pipe) == 0 && !strcmp(line, "popen\n"));
    CHECK(execl("/no/such/program", "none", NULL) == -1);
    in_parent();
    execle(argv[0], argv[0], "again", NULL, (char *[]){NULL});
    return 1;
}
