/* Spends nearly all its time on one line, inlined into one function, then sleeps in another. The
 * tests find lines by the words in capitals. It needs no headers of ours. */
#include <pthread.h>
#include <time.h>
#include <unistd.h>

static volatile double sink = 3;

static inline __attribute__((always_inline)) double divide(double value)
{
    return 7 / (1 + 5 / (2 + 3 / (1 + value))); /* HOT */
}

__attribute__((noinline)) void *crunch(void *unused)
{
    struct timespec used;
    do {
        double value = sink;
        for (int i = 0; i < 100000; i++)
            value = divide(value); /* INLINED */
        sink = value;
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    } while (used.tv_sec == 0 && used.tv_nsec < 200000000);
    return unused;
}

__attribute__((noinline)) static int rest(void)
{
    return usleep(100000) != 0; /* SLEEP */
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (argc > 1 && pthread_create(&thread, NULL, crunch, argv) == 0)
        pthread_join(thread, NULL);
    else
        crunch(NULL); /* CALL */
    return rest() ? 2 : 0;
}
