/* A loop of empty OpenMP regions. Nothing wraps them, so stopping the sampling removes our cost. */
#include "tests/bench/blocks.h"

enum {
    ROUNDS = 120,
    REGIONS = 30000
};

static double time_block(enum block block)
{
    sample_only_if_profiled(block);
    double start = now();
    for (int region = 0; region < REGIONS; region++) {
#pragma omp parallel num_threads(2)
        __asm__ volatile("");
    }
    return now() - start;
}

int main(void)
{
    static struct rounds rounds;
    while (rounds.count < ROUNDS)
        run_round(&rounds, time_block);
    print_rounds(&rounds, "tiny OpenMP regions", REGIONS);
    return 0;
}
