/* Blocks for a second in a wait that no wrapper sees, below frames that need a frame pointer. */
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

static void *doze(void *unused)
{
    sleep(1);
    return unused;
}

NAMED static void inner(int size)
{
    char room[size];
    pthread_t thread;
    memset(room, 0, sizeof room);
    CHECK(pthread_create(&thread, NULL, doze, room) == 0 && pthread_join(thread, NULL) == 0);
}

NAMED static void outer(int size)
{
    volatile char never_written[5000];
    inner(size);
    never_written[0] = 0;
    (void)never_written;
}

int main(int argc, char **argv)
{
    printf("%s leaves old return addresses on the stack: %f\n", argv[0], 1.0);
    outer(argc * 200);
    return 0;
}
