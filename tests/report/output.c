/* Saves numbers in the way that the first argument names: "small" (one write for each), "reopen"
 * (it looks for the file before each), "bulk" (all of them, over and over), or else in one go. */
#include <fcntl.h>
#include <unistd.h>

#include "tests/report/steps.h"

enum {
    NUMBERS = 512 * 1024
};

#define FAULT_SECONDS 0.6

static double numbers[NUMBERS];

NAMED static void save_each(int fd)
{
    for (int i = 0; i < 1000; i++)
        CHECK(write(fd, &numbers[i], sizeof *numbers) > 0); /* PLACE: save_each */
}

NAMED static void look_for_file(void)
{
    for (int i = 0; i < 1000; i++)
        CHECK(close(open("numbers.bin", O_RDONLY)) == 0); /* PLACE: look_for_file */
}

NAMED static void save_all(int fd)
{
    CHECK(pwrite(fd, numbers, sizeof numbers, 0) > 0); /* PLACE: save_all */
}

int main(int argc, char **argv)
{
    int fd = open("numbers.bin", O_WRONLY | O_CREAT, 0600);
    WORK(0.3);
    for (double end = now() + FAULT_SECONDS; now() < end;) {
        if (is_mode(argc, argv, "small"))
            save_each(fd);
        else if (is_mode(argc, argv, "reopen"))
            look_for_file();
        else if (is_mode(argc, argv, "bulk"))
            save_all(fd);
    }
    if (is_mode(argc, argv, "repaired"))
        save_all(fd);
    return close(fd);
}
