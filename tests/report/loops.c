/* loops passes|joined|small|leak|steady: the same polynomial over an array, and two uses of memory.
 * How it is built decides whether its loops are scalar. */
#include <stdlib.h>

#include "tests/report/steps.h"

enum {
    LARGE = 8 << 20,
    SMALL = 1024,
    BLOCK_BYTES = 1 << 20,
    BLOCKS = 100
};

#define KERNEL __attribute__((noinline)) void
#define STEP(y, x) ((y) * (x) + 0.25)
#define FOUR(y, x) STEP(STEP(STEP(STEP(y, x), x), x), x)
#define SIXTEEN(y, x) FOUR(FOUR(FOUR(FOUR(y, x), x), x), x)
#define WHOLE(x) SIXTEEN(SIXTEEN(SIXTEEN(1., x), x), x)
/* On one line, so that all of a loop's time is. */
#define FOR_EACH(statement)                                                                        \
    for (size_t i = 0; i < count; i++)                                                             \
    statement

KERNEL one_pass(double *restrict y, const double *restrict x, size_t count)
{
    FOR_EACH(y[i] = STEP(y[i], x[i])); /* PLACE: one_pass */
}

KERNEL evaluate(double *restrict y, const double *restrict x, size_t count)
{
    FOR_EACH(y[i] = WHOLE(x[i])); /* PLACE: evaluate */
}

static int compute(size_t count, bool in_passes)
{
    double *x = malloc(2 * count * sizeof *x);
    if (!x)
        return 1;
    double *y = x + count;
    FOR_EACH(x[i] = y[i] = 0.5);
    /* Several times as long as filling the arrays took, however slow page faults are. */
    clock_t end = 4 * clock() + CLOCKS_PER_SEC * 3 / 4;
    while (clock() < end)
        (in_passes ? one_pass : evaluate)(y, x, count);
    free(x);
    return 0;
}

static void use_memory(bool leaks)
{
    static char *volatile blocks[BLOCKS];
    double start = now();
    for (int i = 0; i < BLOCKS; i++) {
        blocks[i] = malloc(BLOCK_BYTES);
        if (blocks[i])
            memset(blocks[i], 1, BLOCK_BYTES);
        WORK(start + (i + 1) * 0.02 - now());
        if (!leaks)
            free(blocks[i]);
    }
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    if (strcmp(mode, "leak") == 0 || strcmp(mode, "steady") == 0) {
        use_memory(strcmp(mode, "leak") == 0);
        return 0;
    }
    return compute(strcmp(mode, "small") == 0 ? SMALL : LARGE, strcmp(mode, "passes") == 0);
}
