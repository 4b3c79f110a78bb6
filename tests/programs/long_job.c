/* long_job steady|bursts: a job that has already run for ten minutes, by a clock that it moves
 * itself, so link it with -rdynamic. Prints the time that each of its functions then takes. */
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "work.h"

static atomic_int skipped_seconds;

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (result == 0 && clock == CLOCK_MONOTONIC)
        time->tv_sec += skipped_seconds;
    return result;
}

NAMED static void heavy(double seconds)
{
    burn(seconds);
}

NAMED static void light(double seconds)
{
    burn(seconds);
}

static double timed(void (*function)(double), double seconds)
{
    double start = now();
    function(seconds);
    return now() - start;
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    int bursts = strcmp(argv[1], "bursts") == 0;
    usleep(100000);
    skipped_seconds = 600;
    usleep(500000);
    double in_heavy = 0, in_light = 0;
    for (double end = now() + (bursts ? 5 : 8); now() < end;) {
        in_heavy += timed(heavy, bursts ? 0.007 : 0.35);
        in_light += timed(light, bursts ? 0.003 : 0.15);
        if (bursts)
            usleep(10000);
    }
    printf("heavy %f\nlight %f\n", in_heavy, in_light);
    return 0;
}
