/* plain [SECONDS]: only works. */
#include "work.h"

NAMED static void work(double seconds)
{
    burn(seconds);
}

int main(int argc, char **argv)
{
    work(argc > 1 ? strtod(argv[1], NULL) : 0.3);
    puts("worked");
    return 0;
}
