/* The job's end: its budget and its outbox. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/files.h"
#include "run/site/outbox.h"
#include "run/site/request.h"
#include "run/site/wait_budget.h"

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

static int tear_down(void **state)
{
    (void)state;
    directory_remove(site.home);
    return path_exists(site.home) ? -1 : 0;
}

static void a_jobs_steps_share_its_wait_budget(void **state)
{
    (void)state;
    assert_in_range(wait_budget_read(&site, "/one").wait_ms, 1000, 1900);
    wait_budget_spend(&site, "/one", 999);
    assert_int_equal(wait_budget_read(&site, "/two").wait_ms, WAIT_BUDGET_MS - 1000);
    wait_budget_spend(&site, "/two", 999);
    assert_int_equal(wait_budget_read(&site, "/three").wait_ms, 0);
    site.job = 0;
    assert_int_equal(wait_budget_read(&site, "/two").wait_ms, 0);
    site.job = 6;
    assert_int_equal(wait_budget_read(&site, "/four").wait_ms, WAIT_BUDGET_MS);
}

static void without_a_place_to_count_each_wait_is_short(void **state)
{
    (void)state;
    snprintf(site.spool, sizeof site.spool, "/absent");
    assert_in_range(3 * wait_budget_read(&site, "/one").wait_ms, 1, WAIT_BUDGET_MS);
}

static void a_silent_or_missing_helper_admits_the_job(void **state)
{
    (void)state;
    static struct site_request request;
    request.link = site;
    int line[2];
    assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, line), 0);
    wait_budget_spend(&site, "", WAIT_BUDGET_MS - 20);
    assert_true(site_seat_take(line[0], &request));
    assert_int_equal(wait_budget_read(&site, "").wait_ms, 0);
    close(line[1]);
    assert_true(site_seat_take(line[0], &request));
    site_request_finish(line[0], &request);
    assert_true(site_seat_take(-1, &request));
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

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_jobs_steps_share_its_wait_budget),
        TEST(without_a_place_to_count_each_wait_is_short),
        TEST(a_silent_or_missing_helper_admits_the_job),
        TEST(the_outbox_drops_its_oldest_and_keeps_sites_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
