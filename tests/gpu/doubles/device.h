/* What the doubles of the vendors' libraries share: a node of four devices, one queue of work that
 * takes real time, and a way to fail a test when a library's documented contract is broken. */
#ifndef TESTS_GPU_DOUBLES_DEVICE_H
#define TESTS_GPU_DOUBLES_DEVICE_H

#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define DEVICE_NAME "Test double"

enum {
    NODE_DEVICES = 4,
    BROKEN_CONTRACT_STATUS = 86
};

/* Each device of the node reads differently, so a test can tell which was read. */
#define BUSY_PERCENT_OF(device) (20U + 20U * (device))
#define MEMORY_BYTES_OF(device) ((1ULL + (device)) << 30)
#define WATTS_OF(device) (100U + 50U * (device))

#define CONTRACT(holds, rule)                                                                      \
    do {                                                                                           \
        if (!(holds)) {                                                                            \
            fprintf(stderr, "broken contract in %s: %s\n", __func__, rule);                        \
            _exit(BROKEN_CONTRACT_STATUS);                                                         \
        }                                                                                          \
    } while (0)

/* Tests choose a double's behaviour with words in $DOUBLE. */
static inline bool double_is(const char *word)
{
    const char *words = getenv("DOUBLE");
    return words && strstr(words, word);
}

static inline int64_t time_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

/* For the meters, which are C++ inside: what they start is destroyed by an exit handler. This one
 * outlasts a pause of the polling thread. */
static inline atomic_bool *is_destroyed(void)
{
    static atomic_bool flag;
    return &flag;
}

static inline void destroy(void)
{
    *is_destroyed() = true;
    if (double_is("slow-end"))
        poll(NULL, 0, 600);
}

static inline void start_meters(void)
{
    atexit(destroy);
    if (double_is("slow-start"))
        poll(NULL, 0, 1000);
    CONTRACT(!*is_destroyed(), "exit must wait for the library to start");
}

/* The node's device behind the program's `number`, or -1. `variable` holds a list like "2,0". */
static inline int node_device(const char *variable, int number)
{
    const char *list = getenv(variable);
    list = list ? list : "0,1,2,3";
    return number >= 0 && (size_t)number * 2 < strlen(list) ? list[(size_t)number * 2] - '0' : -1;
}

/* When the queue will be empty, on CLOCK_MONOTONIC. Callers lock around this. */
static inline int64_t queue_add(int64_t *empty_at, int64_t ns)
{
    int64_t now = time_on(CLOCK_MONOTONIC);
    return *empty_at = (*empty_at > now ? *empty_at : now) + ns;
}

/* Real runtimes spin by default, and sleep in poll() on request. */
static inline void wait_until(int64_t end)
{
    for (bool blocks = double_is("blocking"); time_on(CLOCK_MONOTONIC) < end;)
        if (blocks)
            poll(NULL, 0, 1);
}

#endif
