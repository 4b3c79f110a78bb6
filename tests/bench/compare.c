/* A fixed amount of work, in three functions that take turns: one bound by memory, one by
 * arithmetic and one by branches.
 *
 *   compare STEPS PERCENT      PERCENT more work in `relax`; prints the seconds that it took */
#include <stdint.h>

#include "tests/programs/work.h"

enum {
    CELLS = 1 << 21,
    TURNS = 1000000
};

static double cells[CELLS];
static volatile double sink;

NAMED static void sweep(void)
{
    for (int i = 1; i < CELLS; i++)
        cells[i] = 0.5 * cells[i] + i;
}

NAMED static void relax(long turns)
{
    double value = sink;
    for (long i = 0; i < turns; i++)
        value = 1 + 1 / (value + 2);
    sink = value;
}

NAMED static void classify(void)
{
    static uint64_t state = 1;
    for (int i = 0; i < TURNS / 4; i++) {
        state = state * 6364136223846793005U + 1;
        if (state >> 63)
            sink = 1;
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    long turns = TURNS + TURNS / 100 * strtol(argv[2], NULL, 10);
    double relaxing = 0;
    for (long step = strtol(argv[1], NULL, 10); step > 0; step--) {
        sweep();
        double start = now();
        relax(turns);
        relaxing += now() - start;
        classify();
    }
    printf("%.6f\n", relaxing);
    return 0;
}
