/* Holds 200 MiB, and moves a known number of bytes through each kind of I/O call. */
#include <fcntl.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "work.h"

enum {
    HELD_BYTES = 200 << 20
};

int main(int argc, char **argv)
{
    static char *volatile held;
    CHECK((held = malloc(HELD_BYTES)));
    memset(held, 'x', HELD_BYTES);

    int fd = open("data", O_RDWR | O_CREAT, 0600);
    CHECK(write(fd, held, 1000000) == 1000000 && pwrite(fd, held, 200000, 0) == 200000);
    CHECK(writev(fd, (struct iovec[]){{held, 10000}, {held, 20000}}, 2) == 30000);
    CHECK(pread(fd, held, 5000000, 0) == 1030000 && close(fd) == 0);

    FILE *file = fopen("data", "w+");
    CHECK(file && fprintf(file, "%0499d\n", argc) == 500 && fwrite(held, 40, 100, file) == 100);
    rewind(file);
    CHECK(fgets(held, 1000, file) && fread(held, 8, 1000, file) == 500 && fclose(file) == 0);
    usleep(300000);
    return !argv;
}
