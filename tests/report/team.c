/* An OpenMP program with the fault that the first argument names: "serial" or "uneven".
 * "mixed" has the first two. Prints its shares by its own clock. */
#include <omp.h>

#include "tests/report/steps.h"

static double in_regions; /* the main thread */
static double working;    /* all threads */

NAMED static void prepare(double seconds)
{
    WORK(seconds); /* PLACE: prepare */
}

NAMED static double timed_work(double seconds)
{
    double start = now();
    WORK(seconds);
    return now() - start;
}

/* The last thread has the most to do, so the main thread's waiting is not the team's. */
NAMED static void relax(double least, double most)
{
    double start = now();
    double sum = 0;
#pragma omp parallel reduction(+ : sum) /* PLACE: relax */
    sum += timed_work(omp_get_thread_num() == omp_get_num_threads() - 1 ? most : least);
    working += sum;
    in_regions += now() - start;
}

int main(int argc, char **argv)
{
    bool is_mixed = is_mode(argc, argv, "mixed");
    double scale = is_mixed ? 2.5 : 1;
    double start = now();
    for (int step = 0; step < 2; step++) {
        if (is_mixed || is_mode(argc, argv, "serial"))
            prepare(0.3 * scale);
        if (is_mixed || is_mode(argc, argv, "uneven"))
            relax(0.1 * scale, 0.5 * scale);
        else
            relax(0.3, 0.3);
    }
    if (is_mixed)
        printf("openmp %f\ncomputation %f\n", 100 * in_regions / (now() - start),
               100 * working / (in_regions * omp_get_max_threads()));
    return 0;
}
