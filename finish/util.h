/* Listing and removing, for the rest of finish/. */
#ifndef FINISH_UTIL_H
#define FINISH_UTIL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

struct listing {
    char **paths;
    size_t count;
};

/* The paths, sorted, of the entries whose names begin and end so. Empty on failure. */
int listing_read(struct listing *listing, const char *directory, const char *prefix,
                 const char *suffix, struct error *error);
void listing_free(struct listing *listing);

size_t directory_count(const char *directory, const char *prefix, const char *suffix);
void directory_remove_files(const char *directory, const char *prefix, const char *suffix);

/* Removes a private directory of the user's and the files in it. */
void directory_remove(const char *directory);

bool path_exists(const char *path);

/* Keeps the first of several failures in `error` and prints the others. Returns -1. */
int failure_add(int status, struct error *error, const struct error *cause);

#endif
