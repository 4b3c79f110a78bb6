#include "run/state/summaries.h"

#include <errno.h>
#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/array.h"
#include "common/files.h"
#include "common/hash.h"
#include "common/programs/rank.h"
#include "run/state/listing.h"

#define JOBS_IN_STATE "/map-profile/jobs"
#define CLUSTER_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum {
    QUIET_SECONDS = 120
};

static const char *absolute_value(char *const *environment, const char *name)
{
    const char *value = environment_value(environment, name);
    return value && *value == '/' ? value : NULL;
}

int summaries_directory(char directory[PATH_MAX], char *const *environment, struct error *error)
{
    const char *state = absolute_value(environment, "XDG_STATE_HOME");
    const char *home = absolute_value(environment, "HOME");
    const struct passwd *account = state || home ? NULL : getpwuid(getuid());
    home = account && *account->pw_dir == '/' ? account->pw_dir : home;
    if (!state && !home)
        return error_set(error, ENOENT, "HOME is not set, so there is no place for summaries");
    path_format(directory, "%s%s" JOBS_IN_STATE, state ? state : home,
                state ? "" : "/.local/state");
    return 0;
}

int summaries_choose_staging(struct ticket *ticket, char *const *environment, struct error *error)
{
    char jobs[PATH_MAX];
    if (summaries_directory(jobs, environment, error) < 0)
        return -1;
    const char *cluster = environment_value(environment, "SLURM_CLUSTER_NAME");
    cluster = cluster ? cluster : "";
    /* The components of a heterogeneous step have one id here, and several in the ticket. */
    long job = environment_number(environment, "SLURM_JOB_ID", ticket->job);
    uint64_t token =
        hash_add(hash_add(hash_text(HASH_START, cluster), (uint64_t)job), ticket->step);
    token = hash_add(token, (uint64_t)environment_number(environment, "SLURM_RESTART_COUNT", 0));
    if (!*path_format(ticket->staging, "%s/%ld.%.*s/" STAGING_PREFIX "%016" PRIx64, jobs, job,
                      (int)strspn(cluster, CLUSTER_NAME_CHARACTERS), cluster, hash_spread(token)))
        return error_set(error, ENAMETOOLONG, "cannot write in %.200s...: %m", jobs);
    return 0;
}

/* The home directory itself is never created: it may only be unmounted. */
static void make_ancestors(const char *directory)
{
    enum {
        LEVELS_BELOW_HOME = 4 /* .local/state/map-profile/jobs */
    };
    static char levels[LEVELS_BELOW_HOME][PATH_MAX];
    for (int i = 0; i < LEVELS_BELOW_HOME; i++)
        path_parent(levels[i], i ? levels[i - 1] : directory);
    /* Root's job may have another user's HOME, and must put nothing there. */
    for (int i = LEVELS_BELOW_HOME; i-- > 0;) {
        char parent[PATH_MAX];
        struct stat status;
        if (stat(path_parent(parent, levels[i]), &status) == 0 && geteuid() == 0 &&
            status.st_uid != 0)
            return;
        mkdir(levels[i], 0700);
    }
}

int summaries_prepare(const struct ticket *ticket, struct error *error)
{
    char job[PATH_MAX];
    make_ancestors(path_parent(job, ticket->staging));
    char jobs[PATH_MAX];
    return directory_check_private(path_parent(jobs, job), error) < 0
               ? -1
               : directory_make_private(job, error);
}

/* It is named like a job, so that one that a kill leaves is pruned in the end. */
int summaries_make_scratch(char scratch[PATH_MAX], char *const *environment, struct error *error)
{
    char jobs[PATH_MAX];
    if (summaries_directory(jobs, environment, error) < 0)
        return -1;
    make_ancestors(path_format(scratch, "%s/0.so-far-XXXXXX", jobs));
    if (mkdtemp(scratch))
        return 0;
    *scratch = '\0';
    return error_set(
        error, errno,
        "cannot write in %s: %m; set XDG_STATE_HOME to a directory that the nodes can write", jobs);
}

bool summaries_find_job(char directory[PATH_MAX], const char *jobs, const char *job,
                        const char *cluster)
{
    if (cluster && path_is_directory(path_format(directory, "%s/%s.%s", jobs, job, cluster)))
        return true;
    char prefix[PATH_MAX];
    struct listing all;
    struct error ignored;
    struct stat status;
    time_t newest = -1;
    listing_read(&all, jobs, path_format(prefix, "%s.", job), "", &ignored);
    for (size_t i = 0; i < all.count; i++)
        if (stat(all.paths[i], &status) == 0 && status.st_mtime > newest) {
            newest = status.st_mtime;
            path_format(directory, "%s", all.paths[i]);
        }
    listing_free(&all);
    return newest >= 0;
}

struct entry {
    const char *path;
    struct stat status;
};

static int newest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->status.st_mtime != b->status.st_mtime
               ? COMPARE(b->status.st_mtime, a->status.st_mtime)
               : strverscmp(b->path, a->path);
}

/* A longer run has a larger file. */
static int largest_first(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return COMPARE(b->status.st_size, a->status.st_size);
}

/* The caller frees the result, which is NULL if there is no memory for it. */
static struct entry *list_in_order(struct listing *listing, const char *directory,
                                   const char *suffix, int (*compare)(const void *, const void *))
{
    struct error ignored;
    listing_read(listing, directory, "", suffix, &ignored);
    struct entry *entries = calloc(listing->count + 1, sizeof *entries);
    for (size_t i = 0; entries && i < listing->count; i++) {
        entries[i].path = listing->paths[i];
        lstat(entries[i].path, &entries[i].status);
    }
    if (entries)
        qsort(entries, listing->count, sizeof *entries, compare);
    return entries;
}

/* Returns the bytes of the files that stay. */
static uint64_t prune_job(const char *directory)
{
    struct listing files;
    struct entry *entries = list_in_order(&files, directory, ".map", largest_first);
    uint64_t bytes = 0;
    for (size_t i = 0; entries && i < files.count; i++)
        if (i < SUMMARY_FILES_PER_JOB_MAX)
            bytes += (uint64_t)entries[i].status.st_size;
        else
            unlink(entries[i].path);
    free(entries);
    listing_free(&files);
    return bytes;
}

static bool is_job_directory(const struct entry *entry)
{
    const char *name = basename(entry->path);
    size_t digits = strspn(name, "0123456789");
    return S_ISDIR(entry->status.st_mode) && digits > 0 && name[digits] == '.';
}

/* A script's programs, and steps that end together, give a job several first summaries. */
static bool has_earlier_summary(const char *job)
{
    struct listing files;
    struct entry *entries = list_in_order(&files, job, ".map", newest_first);
    bool found = entries && files.count > 1 &&
                 time(NULL) - entries[files.count - 1].status.st_mtime > QUIET_SECONDS;
    free(entries);
    listing_free(&files);
    return found;
}

/* A job's other nodes may still be delivering, so no job that has just changed is removed. */
void summaries_prune(const struct ticket *ticket)
{
    char job[PATH_MAX], jobs[PATH_MAX];
    struct error ignored;
    if (!path_has_suffix(path_parent(jobs, path_parent(job, ticket->staging)), JOBS_IN_STATE) ||
        directory_check_private(jobs, &ignored) < 0)
        return;
    prune_job(job);
    if (has_earlier_summary(job))
        return;
    struct listing all;
    struct entry *entries = list_in_order(&all, jobs, "", newest_first);
    uint64_t bytes = 0;
    for (size_t i = 0, count = 0; entries && i < all.count; i++) {
        if (!is_job_directory(&entries[i]))
            continue;
        if (count++ < SUMMARY_JOBS_MAX && bytes < SUMMARY_MEGABYTES_MAX * UINT64_C(1000000))
            bytes += prune_job(entries[i].path);
        else if (time(NULL) - entries[i].status.st_mtime > QUIET_SECONDS)
            directory_remove(entries[i].path);
    }
    free(entries);
    listing_free(&all);
}
