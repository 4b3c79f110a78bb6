/* What the sampler asks MPI about communicators, and when. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sampler/mpi/freed_handles.h"
#include "sampler/mpi/world_rank.h"

enum {
    WORLD_SIZE = 4096
};

struct mpi_abi mpi_abi = {.world = 1, .world_size = WORLD_SIZE, .handle_mask = ~(word)0};
static unsigned questions;

struct mpi_peers handle_peers(word communicator)
{
    (void)communicator;
    questions++;
    return (struct mpi_peers){.destinations = WORLD_SIZE};
}

int handle_world_rank(word communicator, int rank)
{
    questions++;
    return (rank + (int)communicator) % WORLD_SIZE;
}

static void nothing_is_asked_about_a_communicator_that_mpi_has_not_accepted(void **state)
{
    (void)state;
    questions = 0;
    assert_int_equal(world_rank_before_call(7, 1), PEER_UNKNOWN);
    assert_int_equal(world_rank_reference_before_call(7), 0);
    assert_int_equal(questions, 0);

    assert_int_equal(world_rank_of(7, 1), 8);
    questions = 0;
    assert_int_equal(world_rank_before_call(7, 1), 8);
    assert_int_equal(world_rank_before_call(7, WORLD_SIZE), PEER_OUTSIDE);
    world_rank_forget(7);
    assert_int_equal(world_rank_before_call(7, 1), PEER_UNKNOWN);
    assert_int_equal(questions, 0);
}

static void nothing_is_asked_about_a_communicator_that_was_freed_during_the_call(void **state)
{
    (void)state;
    mpi_abi.is_threaded = true;
    questions = 0;
    freed_handles_begin_call();
    freed_handles_add(8);
    assert_int_equal(world_rank_of(8, 1), PEER_UNKNOWN);
    assert_int_equal(questions, 0);
    assert_int_equal(world_rank_of(9, 1), 10);

    /* So many more that the first is no longer remembered. */
    for (word other = 1000; other < 3000; other++)
        freed_handles_add(other);
    assert_int_equal(world_rank_of(8, 1), PEER_UNKNOWN);

    freed_handles_begin_call(); /* MPI has given the handle to a new communicator */
    assert_int_equal(world_rank_of(8, 1), 9);
    mpi_abi.is_threaded = false;
}

static void ask_all(word communicators, int stride)
{
    for (word communicator = 100; communicator < 100 + communicators; communicator++)
        for (int rank = 0; rank < WORLD_SIZE; rank += stride)
            assert_int_equal(world_rank_of(communicator, rank), (rank + communicator) % WORLD_SIZE);
}

static void many_communicators_of_the_worlds_size_are_asked_about_once(void **state)
{
    (void)state;
    ask_all(100, 128);
    questions = 0;
    ask_all(100, 128);
    assert_int_equal(questions, 0);
}

static void answers_stay_right_when_the_tables_fill(void **state)
{
    (void)state;
    ask_all(20, 1);
    ask_all(1000, 512);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nothing_is_asked_about_a_communicator_that_mpi_has_not_accepted),
        cmocka_unit_test(nothing_is_asked_about_a_communicator_that_was_freed_during_the_call),
        cmocka_unit_test(many_communicators_of_the_worlds_size_are_asked_about_once),
        cmocka_unit_test(answers_stay_right_when_the_tables_fill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
