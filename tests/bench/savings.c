/* A fixed amount of arithmetic, shared between two "ranks" or "threads", badly if the second
 * argument is "planted". Prints the seconds that it took. */
#include <mpi.h>
#include <string.h>

#include "tests/programs/work.h"

enum {
    STEPS = 10,
    CELLS = 100,
    TURNS = 500000
};

NAMED static void update_cell(void)
{
    unsigned long state = 1;
    for (int i = 0; i < TURNS; i++) {
        state = state * state + 3;
        __asm__ volatile("" : "+r"(state));
    }
}

static void update(int cells, int is_parallel)
{
    (void)is_parallel; /* for the linter, which reads this without OpenMP */
#pragma omp parallel for if (is_parallel)
    for (int cell = 0; cell < cells; cell++)
        update_cell();
}

int main(int argc, char **argv)
{
    int rank;
    CHECK(argc == 3);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    int is_planted = strcmp(argv[2], "planted") == 0;
    double start = now();
    for (int step = 0; step < STEPS; step++) {
        if (strcmp(argv[1], "ranks") == 0) {
            update(!is_planted ? CELLS : rank == 0 ? CELLS * 8 / 5 : CELLS * 2 / 5, 0);
        } else {
            for (int cell = 0; is_planted && cell < CELLS; cell++)
                update_cell();
            update(is_planted ? CELLS : 2 * CELLS, 1);
        }
        MPI_Barrier(MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("%f\n", now() - start);
    MPI_Finalize();
    return 0;
}
