/* The outside sampler's readings, taken at uneven times, as the slots of a timeline. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>

#include "sampler/outside/record/history.h"

#define LEVEL_BYTES (INT64_C(2) << 30)
#define SLOT_NS ((int64_t)SPOOL_FIRST_SLOT_NS)

static struct spool_timeline timeline;

static void add_reading(struct history *history, int64_t ns, int64_t bytes)
{
    const int64_t readings[READING_COUNT] = {[READING_RSS] = bytes, [READING_CPU_TIME] = ns};
    history_add_time(history, ACTIVITY_COMPUTE, ns);
    history_add_readings(history, readings);
}

/* The longer histories have no room for all their readings, so some are joined. */
static void a_steady_level_is_exact_in_every_slot_and_a_counter_adds_up(void **state)
{
    (void)state;
    unsigned short seed[3] = {5, 8, 13};
    for (int count = 1; count < 10000; count *= 3) {
        struct history history = {.room = 256};
        int64_t cpu_ns = 0;
        for (int i = 0; i < count; i++) {
            int64_t ns = 1 + nrand48(seed) % SLOT_NS;
            add_reading(&history, ns, LEVEL_BYTES);
            cpu_ns += ns;
        }
        history_to_timeline(&history, &timeline);
        for (size_t i = 0; i < timeline.count; i++) {
            assert_int_equal(timeline.slot[i].metric[METRIC_RSS], LEVEL_BYTES);
            cpu_ns -= (int64_t)timeline.slot[i].metric[METRIC_CPU_TIME];
        }
        assert_int_equal(cpu_ns, 0);
        free(history.spans.items);
    }
}

static void a_slot_holds_the_mean_of_its_levels_weighted_by_time(void **state)
{
    (void)state;
    struct history history = {.room = 256};
    add_reading(&history, SLOT_NS / 4, 8000);
    add_reading(&history, SLOT_NS, 4000);
    add_reading(&history, SLOT_NS / 4, 1000);
    history_to_timeline(&history, &timeline);
    assert_int_equal(timeline.count, 2);
    assert_int_equal(timeline.slot[0].metric[METRIC_RSS], 5000);
    assert_int_equal(timeline.slot[1].metric[METRIC_RSS], 2500);
    free(history.spans.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_level_is_exact_in_every_slot_and_a_counter_adds_up),
        cmocka_unit_test(a_slot_holds_the_mean_of_its_levels_weighted_by_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
