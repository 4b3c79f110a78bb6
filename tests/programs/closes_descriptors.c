/* Closes every descriptor above 2, takes the low numbers for pipes of its own, and checks that
 * nobody else reads, writes or closes them, or holds one open. */
#include <fcntl.h>
#include <unistd.h>

#include "work.h"

enum {
    PIPES = 8
};

NAMED static void work(void)
{
    burn(0.05);
    usleep(30000);
}

int main(void)
{
    for (int round = 0; round < 5; round++) {
        for (int fd = 3; fd < 1024; fd++)
            close(fd);
        int ends[PIPES][2];
        for (int i = 0; i < PIPES; i++) {
            CHECK(pipe2(ends[i], O_NONBLOCK) == 0 && ends[i][0] == 3 + 2 * i);
            CHECK(write(ends[i][1], "mine", 4) == 4);
        }
        work();
        for (int i = 0; i < PIPES; i++) {
            char text[16];
            CHECK(close(ends[i][1]) == 0 && read(ends[i][0], text, sizeof text) == 4);
            CHECK(read(ends[i][0], text, sizeof text) == 0);
        }
    }
    puts("done");
    return 0;
}
