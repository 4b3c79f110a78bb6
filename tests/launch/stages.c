/* Five stages, of which the second and the fourth lie between a start and a stop. Stage N makes
 * 2^N barrier calls, so their count tells which were profiled. Prints the seconds of those two. */
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#ifdef OTHER_NAMES
#include <mapsampler_api.h>
#define map_start_sampling allinea_start_sampling
#define map_stop_sampling allinea_stop_sampling
#else
#include <map_sampling.h>
#endif

static double stage(int number)
{
    double start = MPI_Wtime();
    for (int i = 0; i < 1 << number; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    usleep(200000);
    return MPI_Wtime() - start;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double chosen = 0;
    for (int number = 0; number < 4; number += 2) {
        stage(number);
        map_start_sampling();
        chosen += stage(number + 1);
        map_stop_sampling();
    }
    stage(4);
    printf("%f\n", chosen);
    return MPI_Finalize();
}
