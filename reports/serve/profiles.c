#include "reports/serve/profiles.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "common/files.h"
#include "reports/serve/remote.h"
#include "reports/serve/store.h"
#include "reports/viewer/viewer.h"

enum side {
    BASELINE,
    CURRENT,
    SIDE_COUNT
};

struct source {
    struct location *location; /* NULL if there is none */
    struct found_profile found;
    char name[LOCATION_BYTES];
    struct profile *profile;
};

/* Loaded profiles are large, so only one pair is in memory at a time. */
static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static int find(struct source *source, bool fetch, struct error *error)
{
    struct location *location = source->location;
    if (!location)
        return 0;
    if ((*location->host ? remote_find_profile(&source->found, location, fetch, error)
                         : files_find_profile(&source->found, location->path, error)) < 0) {
        source->location = NULL;
        return -1;
    }
    path_format(location->path, "%s", source->found.path);
    location_format(source->name, location);
    return 0;
}

static int find_both(struct source *sources, struct location *current, struct location *baseline,
                     bool fetch, struct error *error)
{
    struct source *old = &sources[BASELINE], *new = &sources[CURRENT];
    *old = (struct source){.location = baseline};
    *new = (struct source){.location = current, .found.fd = -1};
    if (find(old, fetch, error) < 0 || find(new, fetch, error) < 0)
        return -1;
    if (current && baseline && strcmp(current->host, baseline->host) == 0 &&
        old->found.device == new->found.device && old->found.inode == new->found.inode)
        return error_set(error, EEXIST, "%.900s" SAME_FILE_REFUSAL, new->name);
    return 0;
}

static void release(struct source *sources)
{
    int cause = errno;
    for (struct source *source = sources; source < sources + SIDE_COUNT; source++) {
        profile_close(source->profile);
        if (source->location && source->found.fd >= 0)
            close(source->found.fd);
    }
    errno = cause;
}

static int load(struct source *source, struct error *error)
{
    if (!source->location || source->found.fd < 0)
        return 0;
    char path[PATH_MAX];
    struct error cause;
    source->profile = profile_open(path_format(path, "/proc/self/fd/%d", source->found.fd), &cause);
    if (source->profile)
        return 0;
    const char *named = strstr(cause.text, path);
    if (!named)
        return error_set(error, EBADMSG, "%.400s: %.600s", source->name, cause.text);
    return error_set(error, EBADMSG, "%.*s%.600s%s", (int)(named - cause.text), cause.text,
                     source->name, named + strlen(path));
}

int profiles_check(struct location *current, struct location *baseline, struct error *error)
{
    struct source sources[SIDE_COUNT];
    int result = find_both(sources, current, baseline, false, error);
    for (enum side side = 0; side < SIDE_COUNT && result == 0; side++)
        result = load(&sources[side], error);
    release(sources);
    return result;
}

/* A home that cannot be written is no reason to refuse a profile. */
static void remember(const struct location *location)
{
    struct error ignored;
    json_t *key = location_to_json(location), *now = json_integer(time(NULL));
    if (key)
        store_put(SHELF_RECENT, json_string_value(key), now, &ignored);
    json_decref(key);
    json_decref(now);
}

char *profiles_payload(struct location *current, struct location *baseline, size_t *size,
                       struct error *error)
{
    struct source sources[SIDE_COUNT], *old = &sources[BASELINE], *new = &sources[CURRENT];
    char *payload = NULL;
    bool is_found = find_both(sources, current, baseline, true, error) == 0;
    pthread_mutex_lock(&loading);
    if (is_found && load(old, error) == 0 && load(new, error) == 0)
        payload = viewer_payload(&(struct viewer_input){new->profile, new->name},
                                 baseline ? &(struct viewer_input){old->profile, old->name} : NULL,
                                 size, error);
    release(sources);
    pthread_mutex_unlock(&loading);
    if (payload && baseline)
        remember(baseline);
    if (payload)
        remember(current);
    return payload;
}
