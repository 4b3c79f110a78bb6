/* lammps_blocks INPUT SECONDS: runs LAMMPS through its library, in short blocks with sampling on
 * and off in turn. Neighbouring blocks see the same machine, so the noise mostly cancels. */
#include <dlfcn.h>
#include <mpi.h>

#include "tests/bench/statistics.h"
#include "tests/programs/work.h"

enum {
    MOST_ROUNDS = 10000
};
enum block {
    OFF,
    ON,
    CONTROL,
    BLOCK_COUNT
};

void *lammps_open(int count, char **arguments, MPI_Comm communicator, void **unused);
void lammps_file(void *lammps, const char *path);
char *lammps_command(void *lammps, const char *command);

static double time_block(void *lammps, enum block block)
{
    void (*control)(void) =
        dlsym(RTLD_DEFAULT, block == ON ? "map_start_sampling" : "map_stop_sampling");
    CHECK(control);
    control();
    MPI_Barrier(MPI_COMM_WORLD);
    double start = now();
    lammps_command(lammps, "run 100 pre no post no");
    MPI_Barrier(MPI_COMM_WORLD);
    return now() - start;
}

static void print_slowdown(const char *label, double *percents, int count, const char *target)
{
    struct estimate percent = estimate_of(percents, count);
    printf("  %-34s %+6.2f%% (%+.2f to %+.2f)  %s\n", label, percent.median, percent.low,
           percent.high, target);
}

int main(int argc, char **argv)
{
    static const enum block orders[6][BLOCK_COUNT] = {{OFF, ON, CONTROL}, {CONTROL, OFF, ON},
                                                      {ON, CONTROL, OFF}, {CONTROL, ON, OFF},
                                                      {OFF, CONTROL, ON}, {ON, OFF, CONTROL}};
    static double slowdowns[MOST_ROUNDS], controls[MOST_ROUNDS];
    int rank, rounds = 0;
    CHECK(argc == 3);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void *lammps =
        lammps_open(5, (char *[]){"lmp", "-log", "none", "-screen", "none"}, MPI_COMM_WORLD, NULL);
    lammps_file(lammps, argv[1]);
    time_block(lammps, OFF);

    double end = now() + strtod(argv[2], NULL);
    for (int goes_on = 1; goes_on; MPI_Bcast(&goes_on, 1, MPI_INT, 0, MPI_COMM_WORLD)) {
        double seconds[BLOCK_COUNT];
        for (int i = 0; i < BLOCK_COUNT; i++)
            seconds[orders[rounds % 6][i]] = time_block(lammps, orders[rounds % 6][i]);
        slowdowns[rounds] = 100 * (seconds[ON] / seconds[OFF] - 1);
        controls[rounds] = 100 * (seconds[CONTROL] / seconds[OFF] - 1);
        goes_on = ++rounds < MOST_ROUNDS && now() < end;
    }
    if (rank == 0) {
        print_slowdown("off / off (the control)", controls, rounds, "");
        print_slowdown("on / off", slowdowns, rounds, "target: at most 1%");
        printf("  (%d rounds of three blocks)\n", rounds);
    }
    return MPI_Finalize();
}
