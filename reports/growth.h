/* Whether resident memory kept growing, as under a leak. */
#ifndef REPORTS_GROWTH_H
#define REPORTS_GROWTH_H

#include "merge/profile.h"

/* Of whichever process is the largest at each moment. Zeros unless it grew steadily. */
struct growth {
    double bytes_per_second;
    double from_bytes;
    double to_bytes;
};

/* Allocating at the start, in one step or for a while does not count: memory must rise through
 * every part of the run but the first. */
struct growth growth_find(const struct profile *profile);

#endif
