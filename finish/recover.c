/* Finds the spool directories on a node, and sees each of them through. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/config.h"
#include "common/files.h"
#include "finish/deliver.h"
#include "finish/finish.h"
#include "finish/staging.h"
#include "finish/util.h"

#define SECONDS_PER_DAY 86400.0

struct visit {
    int (*action)(const char *ticket_path, struct ticket *ticket, struct visit *visit,
                  struct error *error);
    const char *spool;
    uint32_t job;
    uint32_t step;
    size_t other_steps;
    bool script_was_idle;
    bool found;
};

static int visit_tickets(const char *directory, struct visit *visit, struct error *error)
{
    struct listing tickets;
    if (listing_read(&tickets, directory, "", TICKET_SUFFIX, error) < 0)
        return errno == ENOENT ? 0 : -1;
    int status = 0;
    for (size_t i = 0; i < tickets.count; i++) {
        struct ticket ticket;
        struct error cause;
        if (ticket_read(tickets.paths[i], &ticket, &cause) < 0
                ? errno != ENOENT
                : visit->action(tickets.paths[i], &ticket, visit, &cause) < 0)
            status = failure_add(status, error, &cause);
    }
    listing_free(&tickets);
    return status;
}

/* Anyone can plant a name in the spool, so whatever is not the user's own is passed over. */
static int visit_directories(const char *prefix, struct visit *visit, struct error *error)
{
    struct listing directories;
    int status = listing_read(&directories, visit->spool, prefix, "", error);
    for (size_t i = 0; i < directories.count; i++) {
        struct error cause;
        if (directory_check_private(directories.paths[i], &cause) == 0 &&
            visit_tickets(directories.paths[i], visit, &cause) < 0)
            status = failure_add(status, error, &cause);
    }
    listing_free(&directories);
    return status;
}

/* Removes the ticket, delivered or not, and the directory with its last ticket. */
static void retire(const char *ticket_path)
{
    char directory[PATH_MAX], stem[PATH_MAX];
    const char *name = basename(ticket_path);
    path_parent(directory, ticket_path);
    path_format(stem, "%.*s.", (int)strcspn(name, "."), name);
    if (directory_count(directory, "", TICKET_SUFFIX) >
        directory_count(directory, stem, TICKET_SUFFIX))
        directory_remove_files(directory, stem, TICKET_SUFFIX);
    else
        directory_remove(directory);
}

static int end_step(const char *ticket_path, struct ticket *ticket, struct visit *visit,
                    struct error *error)
{
    if (ticket->step == visit->step && ticket->kind != TICKET_SCRIPT)
        return deliver(ticket_path, ticket, error);
    if (ticket->step == visit->step) {
        if (deliver(ticket_path, ticket, error) < 0)
            return -1;
        visit->script_was_idle = !path_exists(ticket->staging);
        char directory[PATH_MAX];
        if (!visit->script_was_idle && chdir(path_parent(directory, ticket->staging)) == 0 &&
            finish_staging(ticket->staging, visit->spool, FINISH_AS_LAUNCHER, error) < 0)
            return -1;
        if (!path_exists(ticket->staging))
            retire(ticket_path);
        return 0;
    }
    visit->other_steps++;
    if (ticket->kind == TICKET_STEP && path_has_suffix(ticket_path, DELIVERED_SUFFIX) &&
        !path_exists(ticket->staging))
        retire(ticket_path);
    return 0;
}

int finish_step_on_node(const char *spool, uint32_t job, uint32_t step, struct error *error)
{
    char prefix[PATH_MAX];
    path_format(prefix, SPOOL_DIRECTORY_PREFIX "%u-%" PRIu32 "-", (unsigned)geteuid(), job);
    struct visit visit = {.action = end_step, .spool = spool, .job = job, .step = step};
    int status = visit_directories(prefix, &visit, error);
    if (visit.script_was_idle && visit.other_steps == 0)
        message("the script itself ran no program long enough to profile");
    return status;
}

/* Another job's run is this job's business only if it died without delivering. */
static bool is_due(const char *ticket_path, const struct ticket *ticket, const struct visit *visit)
{
    return ticket->job == visit->job ||
           (!path_has_suffix(ticket_path, DELIVERED_SUFFIX) && process_is_gone(ticket->keeper_pid));
}

static int deliver_late(const char *ticket_path, struct ticket *ticket, struct visit *visit,
                        struct error *error)
{
    if (!is_due(ticket_path, ticket, visit))
        return 0;
    if (deliver(ticket_path, ticket, error) < 0)
        return -1;
    if (ticket->job == visit->job)
        return 0;
    retire(ticket_path);
    return finish_staging(ticket->staging, visit->spool, FINISH_AS_LATECOMER, error);
}

static int back_up_launcher(const char *ticket_path, struct ticket *ticket, struct visit *visit,
                            struct error *error)
{
    if (ticket->job != visit->job || !path_has_suffix(ticket_path, DELIVERED_SUFFIX))
        return 0;
    retire(ticket_path);
    return finish_staging(ticket->staging, visit->spool, FINISH_AS_BACKSTOP, error);
}

static int note_live_run(const char *ticket_path, struct ticket *ticket, struct visit *visit,
                         struct error *error)
{
    (void)ticket_path, (void)error;
    visit->found |= !process_is_gone(ticket->keeper_pid);
    return 0;
}

static double days_since_change(const char *directory)
{
    struct listing files;
    struct error ignored;
    struct stat status;
    time_t newest = lstat(directory, &status) == 0 ? status.st_mtime : time(NULL);
    listing_read(&files, directory, "", "", &ignored);
    for (size_t i = 0; i < files.count; i++)
        if (lstat(files.paths[i], &status) == 0 && status.st_mtime > newest)
            newest = status.st_mtime;
    listing_free(&files);
    return difftime(time(NULL), newest) / SECONDS_PER_DAY;
}

static void remove_stale(const char *spool, const char *prefix, unsigned stale_days)
{
    struct listing directories;
    struct error ignored;
    listing_read(&directories, spool, prefix, "", &ignored);
    for (size_t i = 0; i < directories.count; i++) {
        const char *directory = directories.paths[i];
        if (directory_check_private(directory, &ignored) < 0 ||
            days_since_change(directory) < stale_days)
            continue;
        struct visit visit = {.action = note_live_run};
        visit_tickets(directory, &visit, &ignored);
        if (!visit.found)
            directory_remove(directory);
    }
    listing_free(&directories);
}

int finish_job_on_node(const char *spool, uint32_t job, unsigned stale_days, struct error *error)
{
    char prefix[PATH_MAX];
    path_format(prefix, SPOOL_DIRECTORY_PREFIX "%u-", (unsigned)geteuid());

    /* Everything is delivered before the job's own merges begin, as those may meet the time limit.
     */
    struct visit visit = {.action = deliver_late, .spool = spool, .job = job};
    int status = visit_directories(prefix, &visit, error);
    struct error cause;
    visit.action = back_up_launcher;
    if (visit_directories(prefix, &visit, &cause) < 0)
        status = failure_add(status, error, &cause);
    remove_stale(spool, prefix, stale_days);
    return status;
}

static int finish_by_hand(const char *ticket_path, struct ticket *ticket, struct visit *visit,
                          struct error *error)
{
    visit->found = true;
    bool delivered = path_has_suffix(ticket_path, DELIVERED_SUFFIX);
    if (!delivered && !process_is_gone(ticket->keeper_pid))
        return error_set(error, EBUSY, "job %" PRIu32 " is still running on %s", ticket->job,
                         ticket->host);
    char here[PATH_MAX], staging[PATH_MAX];
    if (deliver(ticket_path, ticket, error) < 0) {
        if (delivered || !getcwd(here, sizeof here))
            return -1;
        path_format(staging, "%s/%s", here, basename(ticket->staging));
        memcpy(ticket->staging, staging, sizeof staging);
        if (deliver(ticket_path, ticket, error) < 0)
            return -1;
    }
    retire(ticket_path);
    return finish_staging(ticket->staging, visit->spool, FINISH_AS_LATECOMER, error);
}

static int finish_one_directory(const char *directory, struct visit *visit, struct error *error)
{
    if (staging_token(directory)) {
        visit->found = true;
        return finish_staging(directory, visit->spool, FINISH_FOR_GOOD, error);
    }
    if (directory_check_private(directory, error) < 0)
        return -1;
    return visit_tickets(directory, visit, error);
}

static bool is_run_directory(const char *path)
{
    return staging_token(path) ||
           (strncmp(basename(path), SPOOL_DIRECTORY_PREFIX, strlen(SPOOL_DIRECTORY_PREFIX)) == 0 &&
            directory_count(path, "", TICKET_SUFFIX) > 0);
}

int finish_directory(const char *directory, struct error *error)
{
    char path[PATH_MAX];
    if (!realpath(directory, path))
        return error_set(error, errno, "cannot open %s: %m", directory);
    struct config config;
    struct error cause;
    if (config_load(&config, CONFIG_PATH, 0, NULL, &cause) < 0)
        message("%s", cause.text);

    struct visit visit = {.action = finish_by_hand, .spool = config.spool};
    if (is_run_directory(path))
        return finish_one_directory(path, &visit, error);

    struct listing entries;
    int status = listing_read(&entries, path, "", "", error);
    for (size_t i = 0; i < entries.count; i++)
        if (is_run_directory(entries.paths[i]) &&
            directory_check_private(entries.paths[i], &cause) == 0 &&
            finish_one_directory(entries.paths[i], &visit, &cause) < 0)
            status = failure_add(status, error, &cause);
    listing_free(&entries);
    if (status == 0 && !visit.found)
        return error_set(error, ENOENT, "%s holds no unfinished profile of yours", directory);
    return status;
}
