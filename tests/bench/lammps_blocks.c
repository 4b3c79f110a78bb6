/* lammps_blocks INPUT SECONDS: runs LAMMPS through its library, with sampling on and off. */
#include <mpi.h>

#include "tests/bench/blocks.h"

void *lammps_open(int count, char **arguments, MPI_Comm communicator, void **unused);
void lammps_file(void *lammps, const char *path);
char *lammps_command(void *lammps, const char *command);

static void *lammps;

static double time_block(enum block block)
{
    sample_only_if_profiled(block);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    lammps_command(lammps, "run 100 pre no post no");
    MPI_Barrier(MPI_COMM_WORLD);
    return now() - start;
}

int main(int argc, char **argv)
{
    static struct rounds rounds;
    int rank;
    CHECK(argc == 3);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    lammps =
        lammps_open(5, (char *[]){"lmp", "-log", "none", "-screen", "none"}, MPI_COMM_WORLD, NULL);
    lammps_file(lammps, argv[1]);
    time_block(PLAIN);

    double end = now() + strtod(argv[2], NULL);
    for (int goes_on = 1; goes_on; MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD)) {
        run_round(&rounds, time_block);
        goes_on = rounds.count < MOST_ROUNDS && now() < end;
    }
    if (rank == 0)
        print_rounds(&rounds, "LAMMPS, sampling on and off", 100);
    return MPI_Finalize();
}
