/* Two phases of 0.8 s by the clock, each in a function of its own. */
#include <stdio.h>
#include <time.h>

static volatile double sink;

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

__attribute__((noinline)) static void first_phase(void)
{
    for (int i = 0; i < 100000; i++)
        sink = sink / 1.0001 + 1;
}

__attribute__((noinline)) static void second_phase(void)
{
    for (int i = 0; i < 100000; i++)
        sink = sink / 1.0002 + 2;
}

int main(void)
{
    double start = now();
    puts("first");
    while (now() < start + 0.8)
        first_phase();
    puts("second");
    while (now() < start + 1.6)
        second_phase();
    return 0;
}
