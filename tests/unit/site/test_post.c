/* The job's end: its patience, its outbox, and what it makes of a launcher's line. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/launch_guess.h"
#include "common/files.h"
#include "reports/post/errand.h"
#include "reports/post/outbox.h"
#include "reports/post/patience.h"

static struct site_link site;
static struct error error;

static int set_up(void **state)
{
    (void)state;
    site = (struct site_link){.url = "http://a", .spool = "/tmp/map-post-XXXXXX", .job = 5};
    if (!mkdtemp(site.spool))
        return -1;
    memcpy(site.home, site.spool, sizeof site.home);
    return 0;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    return remove(path);
}

static int tear_down(void **state)
{
    (void)state;
    return nftw(site.home, remove_one, 8, FTW_DEPTH | FTW_PHYS);
}

static void a_jobs_steps_share_its_patience(void **state)
{
    (void)state;
    assert_in_range(patience_read(&site, "/one").wait_ms, 1000, 1900);
    patience_spend(&site, "/one", 999);
    assert_int_equal(patience_read(&site, "/two").wait_ms, PATIENCE_MS - 1000);
    patience_spend(&site, "/two", 999);
    assert_int_equal(patience_read(&site, "/three").wait_ms, 0);
    site.job = 0;
    assert_int_equal(patience_read(&site, "/two").wait_ms, 0);
    site.job = 6;
    assert_int_equal(patience_read(&site, "/four").wait_ms, PATIENCE_MS);
}

static void without_a_place_to_count_each_wait_is_short(void **state)
{
    (void)state;
    snprintf(site.spool, sizeof site.spool, "/absent");
    assert_in_range(3 * patience_read(&site, "/one").wait_ms, 1, PATIENCE_MS);
}

static void a_silent_or_missing_helper_admits_the_job(void **state)
{
    (void)state;
    static struct errand errand;
    errand.link = site;
    int line[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, line), 0);
    patience_spend(&site, "", PATIENCE_MS - 20);
    assert_true(errand_take_seat(line[0], &errand));
    assert_int_equal(patience_read(&site, "").wait_ms, 0);
    close(line[1]);
    assert_true(errand_take_seat(line[0], &errand));
    errand_finish(line[0], &errand);
    assert_true(errand_take_seat(-1, &errand));
}

struct seen {
    int count;
    char last[PATH_MAX];
};

static int note(void *context, const char *path, struct error *unused)
{
    struct seen *seen = context;
    (void)unused;
    seen->count++;
    path_format(seen->last, "%s", path);
    return 0;
}

static void the_outbox_drops_its_oldest_and_keeps_sites_apart(void **state)
{
    (void)state;
    char name[PATH_MAX];
    for (int i = 0; i < OUTBOX_FILES_MAX + 2; i++)
        assert_int_equal(outbox_add(&site, path_format(name, "run%04d", i), "{}", &error), 0);
    struct seen ours = {0}, others = {0};
    outbox_visit(&site, note, &ours, &error);
    assert_int_equal(ours.count, OUTBOX_FILES_MAX);
    assert_non_null(strstr(ours.last, "-run0002-"));
    snprintf(site.url, sizeof site.url, "http://b");
    outbox_visit(&site, note, &others, &error);
    assert_int_equal(others.count, 0);
}

#define TASKS(...) launch_guess((char *[]){__VA_ARGS__, NULL}, &program)

static void a_launchers_line_gives_its_tasks(void **state)
{
    (void)state;
    const char *program;
    unsetenv("SLURM_NTASKS");
    unsetenv("SLURM_JOB_NUM_NODES");
    assert_int_equal(TASKS("srun", "-N2", "--mem", "4G", "-n12", "/bin/sh", "-n", "99"), 12);
    assert_string_equal(program, "/bin/sh");
    assert_int_equal(TASKS("srun", "--nodes=3", "--ntasks-per-node", "4", "/bin/sh"), 12);
    assert_int_equal(TASKS("mpirun", "-np", "2", "/bin/sh", ":", "-n", "3", "/bin/sh"), 5);
    assert_int_equal(TASKS("mpirun", "-n"), 1);
    assert_null(program);
    setenv("SLURM_NTASKS", "64", 1);
    assert_int_equal(TASKS("mpirun", "/bin/sh"), 64);
}

static void capital_n_is_nodes_to_srun_and_tasks_a_node_to_mpirun(void **state)
{
    (void)state;
    const char *program;
    unsetenv("SLURM_NTASKS");
    setenv("SLURM_JOB_NUM_NODES", "4", 1);
    assert_int_equal(TASKS("/usr/bin/srun", "-N", "3", "/bin/sh"), 3);
    assert_int_equal(TASKS("mpirun", "-N", "3", "/bin/sh"), 12);
    unsetenv("SLURM_JOB_NUM_NODES");
}

static void a_flags_value_is_not_taken_for_the_program(void **state)
{
    (void)state;
    const char *program;
    unsetenv("SLURM_NTASKS");
    unsetenv("SLURM_JOB_NUM_NODES");
    assert_int_equal(TASKS("srun", "-p", "test", "-J", "true", "-n", "64", "/bin/sh"), 64);
    assert_string_equal(program, "/bin/sh");
    assert_int_equal(TASKS("mpirun", "--mca", "agent", "env", "-np", "8", "sh", "-n", "9"), 8);
    assert_int_equal(TASKS("srun", "-n2", "-A", "test", "sh"), 2);
    assert_string_equal(program, "sh");
    assert_int_equal(TASKS("srun", "-n2", "--label", "sh", "-n", "99"), 2);
    assert_int_equal(TASKS("srun", "-n", "2", "nice", "-n", "5", "/bin/sh"), 2);
    assert_int_equal(TASKS("srun", "nice", "-n", "5", "/bin/sh"), 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_jobs_steps_share_its_patience),
        TEST(without_a_place_to_count_each_wait_is_short),
        TEST(a_silent_or_missing_helper_admits_the_job),
        TEST(the_outbox_drops_its_oldest_and_keeps_sites_apart),
        cmocka_unit_test(a_launchers_line_gives_its_tasks),
        cmocka_unit_test(capital_n_is_nodes_to_srun_and_tasks_a_node_to_mpirun),
        cmocka_unit_test(a_flags_value_is_not_taken_for_the_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
