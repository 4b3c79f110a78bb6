/* Files of each format, as an earlier build wrote them, still open whole. */
#include <unistd.h>

#include "tests/unit/merge/workspace.h"

/* Four ranks of builder_example(), with the names that tests/samples/generate.c gave them. */
static void assert_whole(const struct profile *profile)
{
    assert_true(profile->run.complete);
    assert_int_equal(profile->note_count, 0);
    assert_int_equal(profile->rank_count, 4);
    assert_int_equal(profile->calls[0].bytes_sent, 320);
    assert_near(profile->activity[ACTIVITY_COMPUTE].slots[6].sum, 0.03, 1e-12);
    assert_near(function_named(profile, "solve")->total_seconds, 1, 0);
    assert_near(function_named(profile, "stencil")->self_seconds, 1, 0);
    assert_near(function_named(profile, "main")->self_seconds, 0, 0);

    /* main's line made the MPI call, so it has that time as its own. */
    assert_int_equal(profile->line_count, 3);
    assert_string_equal(profile->files[profile->lines[0].file].path, "/opt/example/wave.c");
    assert_int_equal(profile->lines[0].line, 40);
    assert_near(profile->lines[0].self_seconds, 3, 0);
    assert_near(profile->lines[0].total_seconds, 4, 0);

    struct profile_rank_slot slots[50];
    struct error error;
    assert_int_equal(profile->slot_count, COUNT_OF(slots));
    assert_int_equal(profile_rank_series(profile, 3, slots, &error), 0);
    assert_near(slots[49].metric[METRIC_RSS], 200e6, 0);
}

static void the_sample_spool_opens(void **state)
{
    (void)state;
    byte_array frame = read_whole(SAMPLES_DIRECTORY "/v1.spool.zst");
    struct spool *spool = memory_zeroed(1, sizeof *spool);
    assert_true(decompress(spool, sizeof *spool, frame.items, frame.count));
    free(frame.items);
    const struct profile *profile = profile_of(spool);
    assert_string_equal(profile->run.ranks_missing, "1-3");
    assert_near(profile->calls[0].seconds, 0.9, 0);
    assert_near(profile->ranks[0].metric[METRIC_PAGE_FAULTS], 150, 0);
}

static void the_sample_pack_opens(void **state)
{
    (void)state;
    assert_int_equal(symlink(SAMPLES_DIRECTORY "/v1.pack", "v1.pack"), 0);
    assert_whole(merge_and_open(NULL));
}

static void the_sample_map_opens(void **state)
{
    (void)state;
    struct error error;
    struct profile *profile = profile_open(SAMPLES_DIRECTORY "/v1.map", &error);
    if (profile)
        assert_whole(profile);
    else
        fail_msg("%s", error.text);
    profile_close(profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(the_sample_spool_opens),
        WORKSPACE_TEST(the_sample_pack_opens),
        cmocka_unit_test(the_sample_map_opens),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
