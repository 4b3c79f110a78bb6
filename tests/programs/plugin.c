/* A library whose only work is in a function named by -DNAME. */
#include "work.h"

#ifndef NAME
#define NAME plugin_work
#endif

NAMED static void NAME(double seconds)
{
    burn(seconds);
}

void run(double seconds);
void run(double seconds)
{
    NAME(seconds);
}
