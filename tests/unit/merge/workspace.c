#include "tests/unit/merge/workspace.h"

#include <glob.h>
#include <math.h>
#include <sqlite3.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/file_io.h"
#include "common/files.h"
#include "merge/pack/pack.h"

struct merge_result last_result;
static struct profile *last_profile;

int workspace_enter(void **state)
{
    const char *parent = getenv("TMPDIR");
    char *directory = memory_format("%s/map-merge-XXXXXX", parent ? parent : "/tmp");
    *state = directory;
    return mkdtemp(directory) ? chdir(directory) : -1;
}

int workspace_leave(void **state)
{
    profile_close(last_profile);
    last_profile = NULL;
    directory_remove(*state);
    int result = chdir("/") < 0 || path_exists(*state) ? -1 : 0;
    free(*state);
    return result;
}

void save_spool(struct spool *spool, const char *name)
{
    char *path = memory_format("%s" SPOOL_SUFFIX, name);
    assert_int_equal(builder_write(spool, path), 0);
    free(path);
    free(spool);
}

void pack_matching(const char *pattern, const char *pack_path)
{
    glob_t found;
    struct error error;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    if (pack_write_for_host((const char *const *)found.gl_pathv, found.gl_pathc, &builder_host,
                            pack_path, &error) < 0)
        fail_msg("%s", error.text);
    globfree(&found);
}

void pack_alone(struct spool *spool, uint32_t number)
{
    char name[32];
    snprintf(name, sizeof name, "%03u" PACK_SUFFIX, number);
    save_spool(spool, "alone");
    pack_matching("alone.spool", name);
}

const struct profile *merge_and_open(const struct merge_options *options)
{
    static const struct merge_options defaults;
    glob_t found;
    struct error error;
    assert_int_equal(glob("*" PACK_SUFFIX, 0, NULL, &found), 0);
    if (merge_packs((const char *const *)found.gl_pathv, found.gl_pathc,
                    options ? options : &defaults, MAP_NAME, &last_result, &error) < 0)
        fail_msg("%s", error.text);
    globfree(&found);
    profile_close(last_profile);
    last_profile = profile_open(MAP_NAME, &error);
    if (!last_profile)
        fail_msg("%s", error.text);
    return last_profile;
}

const struct profile *profile_of(struct spool *spool)
{
    save_spool(spool, "only");
    pack_matching("only.spool", "only.pack");
    return merge_and_open(NULL);
}

const struct profile_function *function_named(const struct profile *profile, const char *name)
{
    for (size_t i = 0; i < profile->function_count; i++)
        if (strcmp(profile->functions[i].name, name) == 0)
            return &profile->functions[i];
    return NULL;
}

bool has_note(const struct profile *profile, const char *part)
{
    for (size_t i = 0; i < profile->note_count; i++)
        if (strstr(profile->notes[i], part))
            return true;
    return false;
}

void add_by_slot(void *context, uint32_t node, enum activity activity, size_t first_slot,
                 size_t slot_count, double seconds)
{
    (void)node, (void)activity;
    for (size_t slot = first_slot; slot < first_slot + slot_count; slot++)
        ((double *)context)[slot] += seconds / (double)slot_count;
}

static int take_integer(void *context, int count, char **values, char **names)
{
    (void)names;
    *(int64_t *)context = count > 0 && values[0] ? strtoll(values[0], NULL, 10) : 0;
    return 0;
}

int64_t query(const char *sql)
{
    sqlite3 *connection;
    int64_t value = 0;
    assert_int_equal(sqlite3_open(MAP_NAME, &connection), SQLITE_OK);
    if (sqlite3_exec(connection, sql, take_integer, &value, NULL) != SQLITE_OK)
        fail_msg("%s: %s", sql, sqlite3_errmsg(connection));
    sqlite3_close(connection);
    return value;
}

byte_array read_whole(const char *path)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    assert_true(fd >= 0);
    byte_array bytes = {0};
    ARRAY_RESERVE(&bytes, (size_t)status.st_size);
    bytes.count = (size_t)status.st_size;
    assert_int_equal(file_read_at(fd, bytes.items, bytes.count, 0), 0);
    close(fd);
    return bytes;
}

void write_whole(const char *path, const void *bytes, size_t size)
{
    struct error error;
    if (file_replace(path, bytes, size, &error) < 0)
        fail_msg("%s", error.text);
}

uint64_t random_below(uint64_t *state, uint64_t limit)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (*state >> 24) % limit;
}

void assert_near_at(double value, double expected, double tolerance, const char *file, int line)
{
    if (!(fabs(value - expected) <= tolerance))
        fail_msg("%s:%d: %.12g is not within %g of %.12g", file, line, value, tolerance, expected);
}

void assert_contains_at(const char *text, const char *part, const char *file, int line)
{
    if (!strstr(text, part))
        fail_msg("%s:%d: \"%s\" lacks \"%s\"", file, line, text, part);
}
