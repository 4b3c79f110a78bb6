/* Moves a known number of bytes through each interface of the C library, a file for each. With
 * the argument "many", it writes more files than a process's table holds. */
#include <fcntl.h>
#include <sys/uio.h>
#include <unistd.h>

#include "tests/report/steps.h"

enum {
    LINES = 3000,
    MANY = 400
};

enum how {
    FORMATTED,
    STRINGS,
    BLOCKS,
    CHARACTERS,
    LINES_OF_ANY_LENGTH
};

static char block[70000];

static void use_descriptors(void)
{
    int fd = open("posix.dat", O_RDWR | O_CREAT, 0600);
    struct iovec parts[] = {{block, 100}, {block, 2000}};
    CHECK(write(fd, block, 63) == 63);
    CHECK(writev(fd, parts, 2) == 2100);
    CHECK(pwrite(fd, block, sizeof block, 2163) == sizeof block);
    CHECK(pread(fd, block, 64, 0) == 64);
    CHECK(readv(fd, parts, 2) == 2100);
    CHECK(read(fd, block, sizeof block) == sizeof block - 2100);
    CHECK(close(fd) == 0);
}

/* Each writer makes lines of 7 bytes. */
static void write_lines(const char *path, enum how how)
{
    FILE *file = fopen(path, "w");
    for (int i = 0; i < LINES; i++) {
        char line[16];
        snprintf(line, sizeof line, "%06d\n", i);
        if (how == FORMATTED)
            CHECK(fprintf(file, "%06d\n", i) == 7);
        else if (how == STRINGS)
            CHECK(fputs(line, file) >= 0);
        else if (how == BLOCKS)
            CHECK(fwrite(line, 7, 1, file) == 1);
        for (const char *at = line; how == CHARACTERS && *at; at++)
            CHECK(fputc(*at, file) == *at);
    }
    CHECK(fclose(file) == 0);
}

static bool read_some(FILE *file, enum how how)
{
    static char *line;
    static size_t room;
    if (how == FORMATTED)
        return fscanf(file, "%15s", block) == 1;
    if (how == STRINGS)
        return fgets(block, sizeof block, file);
    if (how == BLOCKS)
        return fread(block, 1, 1000, file) > 0;
    return how == CHARACTERS ? fgetc(file) != EOF : getline(&line, &room, file) > 0;
}

static void read_lines(const char *path, enum how how)
{
    FILE *file = fopen(path, "r");
    while (read_some(file, how))
        ;
    CHECK(fclose(file) == 0);
}

static void write_many(void)
{
    for (int i = 0; i < MANY; i++) {
        char path[32];
        snprintf(path, sizeof path, "%d.dat", i);
        int fd = open(path, O_WRONLY | O_CREAT, 0600);
        for (int n = 0; n < (i == MANY / 2 ? 1000 : 1); n++)
            CHECK(pwrite(fd, block, i == MANY / 2 ? sizeof block : 10, 0) > 0);
        CHECK(close(fd) == 0);
    }
}

int main(int argc, char **argv)
{
    if (is_mode(argc, argv, "many")) {
        write_many();
    } else if (is_mode(argc, argv, "posix")) {
        use_descriptors();
    } else {
        static const char *const paths[] = {"formatted", "strings", "blocks", "characters"};
        for (enum how how = FORMATTED; how <= CHARACTERS; how++) {
            write_lines(paths[how], how);
            read_lines(paths[how], how);
        }
        read_lines(paths[BLOCKS], LINES_OF_ANY_LENGTH);
    }
    return 0;
}
