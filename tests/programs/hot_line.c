/* One line in each function is slow: a division, and a load that misses the cache. The lines after
 * them are where the samples land. */
#include "work.h"

enum {
    CELLS = 1 << 24
};

static inline double divide(double sum, double term)
{
    double quotient = term / sum; /* the division */
#ifdef __x86_64__
    __asm__ volatile("addsd %1, %0" : "+x"(quotient) : "x"(term));
#else
    __asm__ volatile("fadd %d0, %d0, %d1" : "+w"(quotient) : "w"(term));
#endif
    return quotient;
}

NAMED static double divisions(double seconds)
{
    double sum = 1.5;
    for (double end = now() + seconds; now() < end;)
        for (int i = 0; i < 100000; i++)
            sum = divide(sum, 3.0);
    return sum;
}

NAMED static unsigned misses(const unsigned *next, double seconds)
{
    unsigned at = 0;
    unsigned sum = 0;
    for (double end = now() + seconds; now() < end;) {
        for (int i = 0; i < 100000; i++) {
            at = next[at]; /* the load */
            sum += at * 3;
        }
    }
    return sum;
}

int main(void)
{
    unsigned *next = malloc(CELLS * sizeof *next);
    CHECK(next);
    for (unsigned i = 0; i < CELLS; i++)
        next[i] = (i * 1664525 + 1013904223) % CELLS;
    double sum = divisions(1.5) + misses(next, 1.5);
    free(next);
    return sum == 0;
}
