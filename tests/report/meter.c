/* meter [FILE MICROJOULES]...: stands in for the hardware, and moves mock energy meters. */
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    usleep(400000);
    for (int i = 1; i + 1 < argc; i += 2) {
        /* By renaming, so that nobody reads half a number. */
        char path[4096];
        snprintf(path, sizeof path, "%s.%d", argv[i], getpid());
        FILE *file = fopen(path, "w");
        if (!file)
            return 1;
        fprintf(file, "%s\n", argv[i + 1]);
        if (fclose(file) != 0 || rename(path, argv[i]) != 0)
            return 1;
    }
    usleep(400000);
    return 0;
}
