/* The matrix of messages in runs too large to start: the sampler's own table, filled by its own
 * code, goes through packs and the merge. */
#include <stdio.h>

#include "merge/spool/faults.h"
#include "sampler/mpi/destinations.h"
#include "sampler/process/process.h"
#include "tests/unit/merge/workspace.h"

void process_set_flag(enum spool_flag flag)
{
    fail_msg("every destination here is known, but flag %d was set", (int)flag);
}

static struct spool *sender(uint32_t rank, uint32_t rank_count, uint32_t host)
{
    struct spool *spool = builder_create(rank, rank_count, 0);
    builder_spend(spool, builder_node(spool, 0, FRAME_UNSAMPLED, 0, 0), ACTIVITY_COMPUTE, MS);
    snprintf(spool->header.host, sizeof spool->header.host, "node%u", host);
    destinations_restart(&spool->traffic, rank, rank_count, false);
    return spool;
}

static void neighbours_stay_exact_in_a_huge_world(void **state)
{
    (void)state;
    struct spool *spool = sender(70000, 131072, 0);
    for (int x = -1; x <= 1; x++)
        for (int y = -1; y <= 1; y++)
            for (int z = -8; z <= 8; z++)
                destinations_count(70000 + x + 64 * y + 4096 * z, 10);
    destinations_count(-3, 7);
    const struct profile_traffic *traffic = &profile_of(spool)->traffic;
    assert_int_equal(traffic->block_ranks, 1);
    assert_int_equal(traffic->cell_count, 3 * 3 * 17);
    assert_int_equal(traffic->outside_messages, 1);
    assert_int_equal(traffic->outside_bytes, 7);
    assert_int_equal(query("SELECT bytes FROM mpi_traffic WHERE destination = 70000 + 4096 - 1"),
                     10);
}

static void too_many_destinations_become_blocks_with_exact_totals(void **state)
{
    (void)state;
    for (uint32_t host = 0; host < 2; host++) {
        struct spool *spool = sender(host * 2000, 4000, host);
        for (int peer = 0; peer < 4000; peer++)
            destinations_count(peer, 100);
        pack_alone(spool, host);
    }
    const struct profile_traffic *traffic = &merge_and_open(NULL)->traffic;
    assert_int_equal(traffic->block_ranks, 16);
    assert_int_equal(traffic->cell_count, 2 * 250);
    assert_int_equal(query("SELECT count(*) FROM mpi_traffic WHERE messages = 16 AND bytes = 1600"),
                     2 * 250);
    assert_near((double)query("SELECT sum(off_node_bytes) FROM map_traffic"), 2 * 399900, 200);
}

static void too_many_pairs_become_blocks_and_keep_what_left_the_node(void **state)
{
    (void)state;
    for (uint32_t host = 0; host < 2; host++) {
        for (uint32_t rank = host; rank < 66; rank += 2) {
            struct spool *spool = sender(rank, 1024, host);
            for (int peer = 0; peer < 1024; peer++)
                destinations_count(peer, 3);
            char name[16];
            snprintf(name, sizeof name, "%u-%u", host, rank);
            save_spool(spool, name);
        }
        pack_matching(host ? "1-*.spool" : "0-*.spool", host ? "1.pack" : "0.pack");
    }
    const struct profile_traffic *traffic = &merge_and_open(NULL)->traffic;
    assert_int_equal(traffic->block_ranks, 2);
    assert_int_equal(traffic->cell_count, 33 * 512);
    assert_int_equal(query("SELECT sum(bytes) FROM mpi_traffic"), 3 * 66 * 1024);
    assert_int_equal(query("SELECT sum(off_node_messages) FROM map_traffic"), 66 * (1024 - 33));
}

static void what_left_the_node_is_absent_until_every_rank_has_data(void **state)
{
    (void)state;
    for (uint32_t rank = 0; rank < 2; rank++) {
        struct spool *spool = sender(rank, 2, rank);
        destinations_count(1 - (int)rank, 10);
        pack_alone(spool, rank);
        merge_and_open(NULL);
        assert_int_equal(query("SELECT count(*) FROM mpi_traffic"), rank + 1);
        assert_int_equal(query("SELECT count(off_node_bytes) FROM mpi_traffic"), 2 * rank);
    }
    assert_int_equal(query("SELECT sum(off_node_bytes) FROM mpi_traffic"), 20);
}

static void a_destination_beyond_the_world_is_damage(void **state)
{
    (void)state;
    struct spool *spool = sender(0, 4, 0);
    assert_null(spool_content_fault(spool));
    spool->traffic.destinations[0].rank_plus_1 = 5;
    assert_non_null(spool_content_fault(spool));
    spool->traffic.destinations[0].rank_plus_1 = 0;
    spool->traffic.blocks[4].messages = 1;
    assert_non_null(spool_content_fault(spool));
    free(spool);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORKSPACE_TEST(neighbours_stay_exact_in_a_huge_world),
        WORKSPACE_TEST(too_many_destinations_become_blocks_with_exact_totals),
        WORKSPACE_TEST(too_many_pairs_become_blocks_and_keep_what_left_the_node),
        WORKSPACE_TEST(what_left_the_node_is_absent_until_every_rank_has_data),
        cmocka_unit_test(a_destination_beyond_the_world_is_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
