/* tiny_writes SAMPLER FILE LABEL: a loop of one-byte writes. Each kind of block has a process of
 * its own, because the C library is quicker in one that has no second thread. Run it on one CPU. */
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/bench/blocks.h"

enum {
    LAUNCHES = 12, /* each has its own layout of memory */
    ROUNDS_PER_LAUNCH = 12,
    WRITES = 30000
};

static int writers[BLOCK_COUNT];

static int write_when_asked(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT, 0600);
    for (double seconds; recv(STDIN_FILENO, &seconds, sizeof seconds, 0) > 0;) {
        CHECK(lseek(fd, 0, SEEK_SET) == 0);
        double start = now();
        for (int i = 0; i < WRITES; i++)
            CHECK(write(fd, "x", 1) == 1);
        seconds = now() - start;
        CHECK(send(STDIN_FILENO, &seconds, sizeof seconds, 0) > 0);
    }
    return 0;
}

static int start_writer(char **argv, enum block block)
{
    int ends[2];
    CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0);
    if (fork() == 0) {
        dup2(ends[1], STDIN_FILENO);
        setenv("LD_PRELOAD", block == PROFILED ? argv[1] : "", 1);
        execl(argv[0], argv[0], argv[2], NULL);
        _exit(1);
    }
    close(ends[1]);
    return ends[0];
}

static double time_block(enum block block)
{
    double seconds = 0;
    CHECK(send(writers[block], &seconds, sizeof seconds, 0) > 0);
    CHECK(recv(writers[block], &seconds, sizeof seconds, 0) > 0);
    return seconds;
}

int main(int argc, char **argv)
{
    static struct rounds rounds;
    if (argc == 2)
        return write_when_asked(argv[1]);
    CHECK(argc == 4);
    for (int launch = 1; launch <= LAUNCHES; launch++) {
        for (int block = 0; block < BLOCK_COUNT; block++)
            writers[block] = start_writer(argv, block);
        while (rounds.count < launch * ROUNDS_PER_LAUNCH)
            run_round(&rounds, time_block);
        for (int block = 0, status; block < BLOCK_COUNT; block++)
            CHECK(close(writers[block]) == 0 && wait(&status) > 0 && status == 0);
    }
    print_rounds(&rounds, argv[3], WRITES);
    return 0;
}
