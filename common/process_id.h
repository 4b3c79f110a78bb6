#ifndef COMMON_PROCESS_ID_H
#define COMMON_PROCESS_ID_H

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool process_is_gone(uint32_t pid)
{
    return pid == 0 || pid > INT_MAX || (kill((pid_t)pid, 0) < 0 && errno == ESRCH);
}

#endif
