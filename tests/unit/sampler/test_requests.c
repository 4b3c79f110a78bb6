/* The table of pending MPI requests, against a plain array. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdlib.h>

#include "sampler/mpi/requests.h"

enum {
    HANDLES = 30000
};

struct mpi_abi mpi_abi;
static unsigned flags;

void process_set_flag(enum spool_flag flag)
{
    flags |= flag;
}

static void finds_what_was_put_and_not_removed(void **state)
{
    (void)state;
    static uint64_t model[HANDLES];
    unsigned short seed[3] = {1, 6, 1};
    for (uint64_t turn = 1; turn < 400000; turn++) {
        long which = nrand48(seed) % HANDLES;
        word handle = 0x7f0000000000 + (word)which * 768;
        struct request found = requests_get(handle);
        assert_int_equal(found.each_start.sent, model[which]);
        model[which] = nrand48(seed) % 3 ? turn : 0;
        if (model[which])
            requests_put((struct request){.handle = handle, .each_start.sent = turn});
        else
            requests_remove(&found);
    }
    assert_int_equal(flags, 0);
}

static void a_reused_handle_outlives_the_removal_of_its_predecessor(void **state)
{
    (void)state;
    requests_put((struct request){.handle = 5});
    struct request old = requests_get(5);
    requests_put((struct request){.handle = 5, .is_receive = true});
    requests_remove(&old);
    assert_true(requests_get(5).is_receive);
}

static void a_full_table_says_that_bytes_were_missed(void **state)
{
    (void)state;
    for (word handle = 1; handle < 100000; handle++)
        requests_put((struct request){.handle = handle});
    assert_int_equal(flags, SPOOL_BYTES_MISSED);
    assert_int_equal(requests_get(99999).handle, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_what_was_put_and_not_removed),
        cmocka_unit_test(a_reused_handle_outlives_the_removal_of_its_predecessor),
        cmocka_unit_test(a_full_table_says_that_bytes_were_missed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
