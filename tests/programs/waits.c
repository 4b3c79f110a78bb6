/* Waits in each way that SA_RESTART does not cover, briefly and often, and never retries. Prints
 * "NAME SECONDS" for each way to stderr. */
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <unistd.h>

#include "work.h"

enum {
    MS = 2,
    ROUNDS = 150
};

static int sockets[2], epoll;
static sem_t semaphore;

NAMED static void in_nanosleep(void)
{
    CHECK(nanosleep(&(struct timespec){.tv_nsec = MS * 1000000L}, NULL) == 0);
}

NAMED static void in_poll(void)
{
    CHECK(poll(&(struct pollfd){sockets[0], POLLIN, 0}, 1, MS) == 0);
}

NAMED static void in_select(void)
{
    CHECK(select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = MS * 1000L}) == 0);
}

NAMED static void in_epoll_wait(void)
{
    CHECK(epoll_wait(epoll, &(struct epoll_event){0}, 1, MS) == 0);
}

NAMED static void in_sem_timedwait(void)
{
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_nsec += MS * 1000000L;
    end.tv_sec += end.tv_nsec / 1000000000;
    end.tv_nsec %= 1000000000;
    CHECK(sem_timedwait(&semaphore, &end) == -1 && errno == ETIMEDOUT);
}

NAMED static void in_recv(void)
{
    char byte;
    CHECK(recv(sockets[0], &byte, 1, 0) == -1 && errno == EAGAIN);
}

static void repeat(const char *name, void (*wait)(void))
{
    double waited = 0;
    for (int i = 0; i < ROUNDS; i++) {
        burn(0.0003);
        double start = now();
        wait();
        CHECK(now() - start > MS * 0.9e-3);
        waited += now() - start;
    }
    fprintf(stderr, "%s %f\n", name, waited);
}

#define REPEAT(wait) repeat(#wait, wait)

int main(void)
{
    struct timeval timeout = {.tv_usec = 2 * MS * 1000L};
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0 && sem_init(&semaphore, 0, 0) == 0);
    CHECK(setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    CHECK((epoll = epoll_create1(0)) >= 0);
    REPEAT(in_nanosleep);
    REPEAT(in_poll);
    REPEAT(in_select);
    REPEAT(in_epoll_wait);
    REPEAT(in_sem_timedwait);
    REPEAT(in_recv);
    puts("done");
    return 0;
}
