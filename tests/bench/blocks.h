/* Times short blocks of work, profiled and plain in turn. Neighbouring blocks see the same
 * machine, so the noise mostly cancels; a second plain block is the control. */
#ifndef TESTS_BENCH_BLOCKS_H
#define TESTS_BENCH_BLOCKS_H

#include <dlfcn.h>

#include "tests/bench/statistics.h"
#include "tests/programs/work.h"

enum {
    MOST_ROUNDS = 20000
};
enum block {
    PLAIN,
    PROFILED,
    CONTROL,
    BLOCK_COUNT
};

struct rounds {
    int count;
    double plain_seconds[MOST_ROUNDS];
    double slowdowns[MOST_ROUNDS];
    double controls[MOST_ROUNDS];
};

static inline void sample_only_if_profiled(enum block block)
{
    void (*control)(void) =
        dlsym(RTLD_DEFAULT, block == PROFILED ? "map_start_sampling" : "map_stop_sampling");
    CHECK(control);
    control();
}

static inline void run_round(struct rounds *rounds, double (*time_block)(enum block))
{
    static const enum block orders[6][BLOCK_COUNT] = {
        {PLAIN, PROFILED, CONTROL}, {CONTROL, PLAIN, PROFILED}, {PROFILED, CONTROL, PLAIN},
        {CONTROL, PROFILED, PLAIN}, {PLAIN, CONTROL, PROFILED}, {PROFILED, PLAIN, CONTROL}};
    double seconds[BLOCK_COUNT] = {0};
    int round = rounds->count++;
    CHECK(round < MOST_ROUNDS);
    for (int i = 0; i < BLOCK_COUNT; i++)
        seconds[orders[round % 6][i]] = time_block(orders[round % 6][i]);
    rounds->plain_seconds[round] = seconds[PLAIN];
    rounds->slowdowns[round] = 100 * (seconds[PROFILED] / seconds[PLAIN] - 1);
    rounds->controls[round] = 100 * (seconds[CONTROL] / seconds[PLAIN] - 1);
}

static inline void print_rounds(struct rounds *rounds, const char *label, int steps_in_block)
{
    struct estimate slowdown = estimate_of(rounds->slowdowns, rounds->count);
    struct estimate control = estimate_of(rounds->controls, rounds->count);
    printf("  %-34s %+6.2f%% (%+.2f to %+.2f); control %+.2f%% (%+.2f to %+.2f); %.3f us a step\n",
           label, slowdown.median, slowdown.low, slowdown.high, control.median, control.low,
           control.high,
           1e6 * estimate_of(rounds->plain_seconds, rounds->count).median / steps_in_block);
}

#endif
