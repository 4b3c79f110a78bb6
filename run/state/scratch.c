#include "run/state/scratch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/array.h"
#include "common/files.h"
#include "run/state/listing.h"
#include "run/state/ticket.h"

#define PARENTS(spool)                                                                             \
    {                                                                                              \
        spool, "/tmp", "/dev/shm"                                                                  \
    }

static const char *prefix_of(char prefix[PATH_MAX], const char *staging)
{
    return path_format(prefix, SPOOL_DIRECTORY_PREFIX "%u-merge-%s-", (unsigned)geteuid(),
                       staging_token(staging));
}

void scratch_remove_earlier(const char *spool, const char *staging)
{
    char prefix[PATH_MAX];
    const char *parents[] = PARENTS(spool);
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        struct listing earlier;
        struct error ignored;
        listing_read(&earlier, parents[i], prefix_of(prefix, staging), "", &ignored);
        for (size_t j = 0; j < earlier.count; j++)
            scratch_remove(earlier.paths[j]);
        listing_free(&earlier);
    }
}

int scratch_create(char scratch[PATH_MAX], const char *spool, const char *staging,
                   struct error *error)
{
    char prefix[PATH_MAX];
    const char *parents[] = PARENTS(spool);
    scratch_remove_earlier(spool, staging);
    for (size_t i = 0; i < COUNT_OF(parents); i++) {
        path_format(scratch, "%s/%sXXXXXX", parents[i], prefix_of(prefix, staging));
        if (mkdtemp(scratch))
            return 0;
    }
    return error_set(error, errno, "cannot create a directory in %s: %m", spool);
}

void scratch_remove(const char *directory)
{
    struct error ignored;
    if (directory_check_private(directory, &ignored) == 0)
        directory_remove(directory);
}
