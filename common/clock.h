#ifndef COMMON_CLOCK_H
#define COMMON_CLOCK_H

#include <time.h>

/* For deadlines: it never jumps. */
static inline long long clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

#endif
