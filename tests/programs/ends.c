/* ends WAY: works, then ends without running its exit handlers. */
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "work.h"

NAMED static void work(void)
{
    spin(1);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2 && setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    work();
    if (strcmp(argv[1], "_exit") == 0)
        _exit(0);
    if (strcmp(argv[1], "abort") == 0)
        abort();
    if (strcmp(argv[1], "segfault") == 0)
        *(volatile char *)(void *)main = 0;
    raise(SIGKILL);
    return 0;
}
