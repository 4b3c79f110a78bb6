/* A vibrating membrane: the wave equation on a square with fixed edges, by finite differences.
 * Each rank holds a band of rows and trades its outermost ones with its neighbours.
 *
 *   mpicc -O2 -g -o wave wave.c -lm
 *   srun -n2 --map-profile=summary ./wave [SECONDS]
 *
 * It starts in the lowest mode, whose motion is known, and prints how far it strayed from that. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <mpi.h>

enum {
    POINTS = 768, /* inner points along each side */
    WIDTH = POINTS + 2,
    STEPS_BETWEEN_CHECKS = 100
};

/* The square of (wave speed * time step / grid spacing); stable up to one half. */
static const double courant2 = 0.25;

struct band {
    int first_row; /* in the whole membrane; the band's rows 0 and rows + 1 are its neighbours' */
    int rows;
    int above, below; /* ranks */
    double (*now)[WIDTH];
    double (*before)[WIDTH];
};

static double mode_shape(int row, int column)
{
    return sin(M_PI * row / (POINTS + 1)) * sin(M_PI * column / (POINTS + 1));
}

static double mode_amplitude(long step)
{
    double radians_per_step = 2 * asin(sqrt(2 * courant2) * sin(M_PI / 2 / (POINTS + 1)));
    return cos(radians_per_step * (double)step);
}

static struct band band_create(int rank, int ranks)
{
    struct band band = {.first_row = rank * POINTS / ranks,
                        .rows = (rank + 1) * POINTS / ranks - rank * POINTS / ranks,
                        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
                        .below = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL};
    band.now = calloc((size_t)band.rows + 2, sizeof *band.now);
    band.before = calloc((size_t)band.rows + 2, sizeof *band.before);
    if (!band.now || !band.before || band.rows == 0) {
        fprintf(stderr, "wave: out of memory, or more than %d ranks\n", POINTS);
        exit(1);
    }
    for (int row = 1; row <= band.rows; row++) {
        for (int column = 1; column <= POINTS; column++) {
            band.now[row][column] = mode_shape(band.first_row + row, column);
            band.before[row][column] = band.now[row][column] * mode_amplitude(-1);
        }
    }
    return band;
}

static void trade_edges(struct band *band)
{
    MPI_Sendrecv(band->now[1], WIDTH, MPI_DOUBLE, band->above, 0, band->now[band->rows + 1], WIDTH,
                 MPI_DOUBLE, band->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(band->now[band->rows], WIDTH, MPI_DOUBLE, band->below, 1, band->now[0], WIDTH,
                 MPI_DOUBLE, band->above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void advance(struct band *band)
{
    double(*now)[WIDTH] = band->now, (*next)[WIDTH] = band->before;
    for (int row = 1; row <= band->rows; row++) {
        for (int column = 1; column <= POINTS; column++) {
            double curvature = now[row - 1][column] + now[row + 1][column] + now[row][column - 1] +
                               now[row][column + 1] - 4 * now[row][column];
            next[row][column] = 2 * now[row][column] - next[row][column] + courant2 * curvature;
        }
    }
    band->before = now;
    band->now = next;
}

static double largest_error(const struct band *band, long step)
{
    double own = 0, largest, amplitude = mode_amplitude(step);
    for (int row = 1; row <= band->rows; row++)
        for (int column = 1; column <= POINTS; column++)
            own = fmax(own, fabs(band->now[row][column] -
                                 amplitude * mode_shape(band->first_row + row, column)));
    MPI_Allreduce(&own, &largest, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return largest;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double end = MPI_Wtime() + (argc > 1 ? strtod(argv[1], NULL) : 3);
    struct band band = band_create(rank, ranks);

    long step = 0;
    for (int done = 0; !done;) {
        for (int i = 0; i < STEPS_BETWEEN_CHECKS; i++, step++) {
            trade_edges(&band);
            advance(&band);
        }
        done = MPI_Wtime() >= end;
        MPI_Bcast(&done, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }

    double error = largest_error(&band, step);
    if (rank == 0)
        printf("wave: %ld steps on %d ranks, largest error %.1e\n", step, ranks, error);
    free(band.now);
    free(band.before);
    MPI_Finalize();
    return error > 1e-6;
}
