/* phases SECONDS CYCLE_SECONDS: computes, waits in MPI, does I/O and sleeps in turn, and prints
 * what its own clock saw, as "RANK NAME SECONDS". Ranks get unequal work. */
#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

#include "work.h"

enum phase {
    HEAVY,
    LIGHT,
    COLLECTIVE,
    P2P,
    WRITING,
    READING,
    NAP,
    TIMED_WAIT,
    PHASE_COUNT
};

static const char *const names[PHASE_COUNT] = {"heavy",   "light",   "collective", "exchange",
                                               "writing", "reading", "nap",        "timed_wait"};
static char buffer[1 << 18];
static int rank, size, fd, goes_on = 1;

NAMED static void heavy(double cycle)
{
    spin(cycle * (rank == 0 ? 0.35 : 0.2));
}

NAMED static void light(double cycle)
{
    spin(cycle * (rank == 0 ? 0.1 : 0.2));
}

NAMED static void collective(double cycle)
{
    (void)cycle;
    MPI_Allreduce(MPI_IN_PLACE, &goes_on, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
}

NAMED static void exchange(double cycle)
{
    (void)cycle;
    MPI_Sendrecv_replace(buffer, 64, MPI_CHAR, (rank + 1) % size, 0, (rank + size - 1) % size, 0,
                         MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

NAMED static void writing(double cycle)
{
    for (double end = now() + cycle * 0.1; now() < end;)
        CHECK(pwrite(fd, buffer, sizeof buffer, 0) == sizeof buffer);
}

NAMED static void reading(double cycle)
{
    for (double end = now() + cycle * 0.05; now() < end;)
        CHECK(pread(fd, buffer, sizeof buffer, 0) >= 0);
}

NAMED static void nap(double cycle)
{
    CHECK(usleep((useconds_t)(cycle * 0.12e6)) == 0);
}

/* A wait that no wrapper sees. */
NAMED static void timed_wait(double cycle)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    double end = seconds_on(CLOCK_REALTIME) + cycle * 0.08;
    struct timespec deadline = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
    pthread_mutex_lock(&mutex);
    pthread_cond_timedwait(&never, &mutex, &deadline);
    pthread_mutex_unlock(&mutex);
}

int main(int argc, char **argv)
{
    static void (*const run[PHASE_COUNT])(double) = {heavy,   light,   collective, exchange,
                                                     writing, reading, nap,        timed_wait};
    static const enum phase order[] = {HEAVY,   COLLECTIVE, LIGHT,   P2P,
                                       WRITING, NAP,        READING, TIMED_WAIT};
    CHECK(argc == 3);
    char path[] = "/var/tmp/phases-XXXXXX";
    CHECK((fd = mkstemp(path)) >= 0 && unlink(path) == 0);
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    double spent[PHASE_COUNT] = {0};
    double start = now();
    double last = start;
    unsigned short seed[3] = {1, 2, 3};
    while (goes_on) {
        goes_on = last - start < strtod(argv[1], NULL);
        double cycle = strtod(argv[2], NULL) * (0.8 + 0.4 * erand48(seed));
        for (int i = 0; i < PHASE_COUNT; i++) {
            run[order[i]](cycle);
            double time = now();
            spent[order[i]] += time - last;
            last = time;
        }
    }
    MPI_Finalize();
    for (int phase = 0; phase < PHASE_COUNT; phase++)
        printf("%d %s %.6f\n", rank, names[phase], spent[phase]);
    return 0;
}
