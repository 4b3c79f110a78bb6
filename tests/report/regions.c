/* Three regions on two threads, after a wait for a thread. The last one does I/O. */
#include <fcntl.h>
#include <omp.h>
#include <pthread.h>
#include <unistd.h>

#include "tests/report/steps.h"

__attribute__((noinline)) static void relax(void)
{
#pragma omp parallel num_threads(2) /* PLACE: relax */
    WORK(0.4);
}

static void *nap(void *unused)
{
    usleep(300000);
    return unused;
}

int main(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, nap, NULL) != 0 || pthread_join(thread, NULL) != 0)
        return 1;
    relax();
#pragma omp parallel num_threads(2) /* PLACE: without_main */
    if (omp_get_thread_num() == 1)
        WORK(0.3);

    static char block[1 << 20];
    int fd = open("/dev/urandom", O_RDONLY);
#pragma omp parallel num_threads(2) /* PLACE: reading */
    for (double end = now() + 0.3; omp_get_thread_num() == 0 && now() < end;)
        if (read(fd, block, sizeof block) < 0)
            _exit(1);
    return 0;
}
