#include "common/waiting.h"

#include <time.h>
#include <unistd.h>

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

void pause_since(double start)
{
    double seconds = 0.01 + (seconds_now() - start) / 4;
    usleep((useconds_t)((seconds < 0.25 ? seconds : 0.25) * 1e6));
}
