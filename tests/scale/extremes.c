/* extremes deep FRAMES | threads COUNT | idle COUNT: computes at the bottom of a recursion, or on
 * many threads that are all alive at once; or only starts them. */
#include <pthread.h>
#include <string.h>

#include "tests/programs/work.h"

static pthread_barrier_t all_started;
static double seconds_each;

NAMED static void at_the_bottom(void)
{
    burn(0.5);
}

NAMED static void descend(long frames)
{
    if (frames > 1)
        descend(frames - 1);
    else
        at_the_bottom();
}

NAMED static void *one_of_many(void *unused)
{
    pthread_barrier_wait(&all_started);
    burn(seconds_each);
    pthread_barrier_wait(&all_started);
    return unused;
}

static void run_threads(long count)
{
    pthread_t threads[count];
    CHECK(pthread_barrier_init(&all_started, NULL, count) == 0);
    for (long i = 1; i < count; i++)
        CHECK(pthread_create(&threads[i], NULL, one_of_many, NULL) == 0);
    one_of_many(NULL);
    for (long i = 1; i < count; i++)
        CHECK(pthread_join(threads[i], NULL) == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    long count = strtol(argv[2], NULL, 10);
    CHECK(count > 0);
    seconds_each = strcmp(argv[1], "threads") == 0 ? 0.012 : 0;
    if (strcmp(argv[1], "deep") == 0)
        descend(count);
    else
        run_threads(count);
    puts("done");
    return 0;
}
