/* Limits how often each client is served, in fixed memory. */
#ifndef MAP_SITE_RATE_H
#define MAP_SITE_RATE_H

#include <stdbool.h>

enum {
    RATE_BURST_SECONDS = 2
};

/* Counts one request of `client`, unless it is over `per_second` and its burst. For any thread. */
bool rate_admits(const char *client, unsigned per_second, long long now_ms);

#endif
