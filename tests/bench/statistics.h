#ifndef TESTS_BENCH_STATISTICS_H
#define TESTS_BENCH_STATISTICS_H

#include <math.h>
#include <stdlib.h>

/* A median, and the range that holds the true one with 95% confidence. */
struct estimate {
    double median;
    double low;
    double high;
};

static inline int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts `values`. */
static inline struct estimate estimate_of(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_doubles);
    int low = (int)fmax(0, count / 2.0 - 0.98 * sqrt(count));
    return (struct estimate){values[count / 2], values[low], values[count - 1 - low]};
}

#endif
