/* Prints this process's resident kB: after a simulated ten minutes of samples, after a simulated
 * week, and then for each of 256 busy threads. Run it with and without the sampler. It moves every
 * clock itself, so link it with -rdynamic. */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sampler/signal/handler.h"
#include "tests/programs/work.h"

enum {
    THREADS = 256,
    BRANCHING_LEVELS = 7, /* about 16,000 stacks */
    SAMPLES_TO_FILL_RING = 1200
};

static _Atomic int64_t skipped_ns;
static pthread_barrier_t barrier;

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (result == 0)
        *time = timespec_from_ns(time->tv_sec * SECOND + time->tv_nsec + skipped_ns);
    return result;
}

NAMED static void take_sample(unsigned short seed[3], int level)
{
    siginfo_t info = {.si_signo = SAMPLE_SIGNAL, .si_code = SI_TIMER};
    info.si_value.sival_int = SAMPLE_SIGNAL_VALUE;
    if (level == 0) {
        syscall(SYS_rt_tgsigqueueinfo, getpid(), thread_id(), SAMPLE_SIGNAL, &info);
        return;
    }
    /* Four call sites, each half as likely as the one before; the barriers keep them apart. */
    long choice = nrand48(seed) % 15;
    if (choice < 8) {
        take_sample(seed, level - 1);
        __asm__ volatile("# 1");
    } else if (choice < 12) {
        take_sample(seed, level - 1);
        __asm__ volatile("# 2");
    } else if (choice < 14) {
        take_sample(seed, level - 1);
        __asm__ volatile("# 3");
    } else {
        take_sample(seed, level - 1);
        __asm__ volatile("# 4");
    }
}

static void simulate(int64_t until_ns, int64_t step_ns)
{
    static unsigned short seed[3] = {1, 2, 3};
    for (; skipped_ns < until_ns; skipped_ns += step_ns)
        take_sample(seed, BRANCHING_LEVELS);
}

static long resident_kb(void)
{
    char text[4096] = "";
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    CHECK(file && fread(text, 1, sizeof text - 1, file) > 0 && fclose(file) == 0);
    const char *field = strstr(text, "Rss:");
    CHECK(field);
    return strtol(field + strlen("Rss:"), NULL, 10);
}

static void *be_sampled(void *unused)
{
    for (int i = 0; i < SAMPLES_TO_FILL_RING; i++)
        take_sample((unsigned short[3]){0}, BRANCHING_LEVELS);
    pthread_barrier_wait(&barrier);
    pause();
    return unused;
}

int main(void)
{
    resident_kb(); /* the first reading brings in pages of its own */
    simulate(600 * SECOND, 4 * MILLISECOND);
    long after_minutes = resident_kb();
    simulate(SECOND * 7 * 24 * 3600, 400 * MILLISECOND);
    long before_threads = resident_kb();

    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&(pthread_t){0}, NULL, be_sampled, NULL) == 0);
    pthread_barrier_wait(&barrier);
    printf("%ld %ld %ld\n", after_minutes, before_threads,
           (resident_kb() - before_threads) / THREADS);
    return 0;
}
