/* Waits in early(), middle() and late(), until 1, 2 and 3 s after its start. */
#include <time.h>

static struct timespec deadline;

#define THIRD(name)                                                                                \
    __attribute__((noinline)) static void name(void)                                               \
    {                                                                                              \
        deadline.tv_sec++;                                                                         \
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL);                          \
    }

THIRD(early)
THIRD(middle)
THIRD(late)

int main(void)
{
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    early();
    middle();
    late();
    return 5;
}
