/* Checks errno and the floating-point state around wrapped calls and across samples, with every
 * floating-point trap on, "inexact" included. So it tells the time in integers. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <pthread.h>
#include <unistd.h>

#include "work.h"

static void *check(void *unused)
{
    int fd = open("/dev/null", O_WRONLY);
    for (clock_t end = clock() + CLOCKS_PER_SEC / 3; clock() < end;) {
        errno = EDOM;
        for (int i = 0; i < 100000; i++)
            __asm__ volatile("" ::: "memory");
        CHECK(write(fd, "x", 1) == 1 && errno == EDOM);
        CHECK(read(-1, &fd, 1) == -1 && errno == EBADF);
        CHECK(usleep(10) == 0 && errno == EBADF);
        CHECK(fegetround() == FE_UPWARD && fetestexcept(FE_ALL_EXCEPT) == 0);
    }
    return unused;
}

int main(void)
{
    CHECK(errno == 0 && dlerror() == NULL);
    fesetround(FE_UPWARD);
    feenableexcept(FE_ALL_EXCEPT);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, check, NULL) == 0 && pthread_join(thread, NULL) == 0);
    check(NULL);
    puts("done");
    return 0;
}
