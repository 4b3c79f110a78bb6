/* Each test makes up a /proc and a tree of control groups in a temporary directory. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

#include "common/files.h"
#include "common/memory_left.h"

static char root[PATH_MAX];

static int enter_directory(void **state)
{
    (void)state;
    path_format(root, "/tmp/map-test-memory.XXXXXX");
    return mkdtemp(root) ? chdir(root) : -1;
}

static int leave_directory(void **state)
{
    (void)state;
    directory_remove(root);
    return chdir("/") < 0 || path_exists(root) ? -1 : 0;
}

static void put(const char *path, const char *text)
{
    char parent[PATH_MAX];
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(path_format(parent, "%.*s", (int)(slash - path), path), 0700);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

/* `hidden` is the part of the hierarchy's paths that lies above the mount. */
static void put_mount(const char *hidden, const char *file_system)
{
    char text[PATH_MAX];
    put("self/mountinfo", path_format(text,
                                      "1 0 0:1 / /elsewhere rw - cgroup cgroup rw,cpu\n"
                                      "2 0 0:2 %s %s/groups rw shared:9 - %s\n",
                                      hidden, root, file_system));
}

static void assert_left(uint64_t bytes, const char *group)
{
    struct memory_left left;
    char path[PATH_MAX];
    memory_left_read(&left, root);
    assert_int_equal(left.bytes, bytes);
    assert_string_equal(left.control_group, group ? path_format(path, "%s/%s", root, group) : "");
}

static void version_2_gives_the_tightest_ancestor_with_its_cache_but_not_its_tmpfs(void **state)
{
    (void)state;
    put("meminfo", "MemFree: 1 kB\nMemAvailable:   1000 kB\n");
    put("self/cgroup", "0::/job/step/slurm\n");
    put_mount("/", "cgroup2 cgroup2 rw,nsdelegate");
    put("groups/job/step/slurm/memory.max", "max\n");
    put("groups/job/step/slurm/memory.current", "100\n");
    put("groups/job/step/memory.max", "4000\n");
    put("groups/job/step/memory.current", "100\n");
    put("groups/job/memory.max", "5000\n");
    put("groups/job/memory.current", "4900\n");
    put("groups/job/memory.stat", "anon 900\nfile 3970\nshmem 2770\ninactive_file 1000\n"
                                  "active_file 200\nslab_reclaimable 30\n");
    assert_left(1330, "groups/job");
    put("groups/job/step/memory.current", "4001\n");
    assert_left(0, "groups/job/step");
}

static void version_1_counts_the_limit_with_swap_too(void **state)
{
    (void)state;
    put("self/cgroup", "5:cpu:/other\n4:blkio,memory:/job/step\n0::/\n");
    put_mount("/", "cgroup cgroup rw,blkio,memory");
    put("groups/job/step/memory.limit_in_bytes", "9223372036854771712\n");
    put("groups/job/memory.limit_in_bytes", "5000\n");
    put("groups/job/memory.usage_in_bytes", "4000\n");
    put("groups/job/memory.stat",
        "inactive_file 1\ntotal_shmem 900\ntotal_inactive_file 300\ntotal_active_file 20\n");
    assert_left(1320, "groups/job");
    put("groups/job/memory.memsw.limit_in_bytes", "5000\n");
    put("groups/job/memory.memsw.usage_in_bytes", "4500\n");
    assert_left(820, "groups/job");
}

static void a_container_that_mounts_only_its_own_group_is_understood(void **state)
{
    (void)state;
    put("self/cgroup", "0::/pods/one/task\n");
    put_mount("/pods/one", "cgroup2 cgroup2 rw");
    put("groups/memory.max", "700\n");
    put("groups/memory.current", "200\n");
    put("memory.max", "1\n");
    assert_left(500, "groups");
}

static void without_a_limit_the_host_decides(void **state)
{
    (void)state;
    assert_left(UINT64_MAX, NULL);
    put("meminfo", "MemAvailable:   1000 kB\n");
    assert_left(1024000, NULL);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_directory, leave_directory)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(version_2_gives_the_tightest_ancestor_with_its_cache_but_not_its_tmpfs),
        TEST(version_1_counts_the_limit_with_swap_too),
        TEST(a_container_that_mounts_only_its_own_group_is_understood),
        TEST(without_a_limit_the_host_decides),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
