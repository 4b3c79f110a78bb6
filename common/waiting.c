#include "common/waiting.h"

#include <unistd.h>

void pause_since(double start)
{
    double seconds = 0.01 + (seconds_now() - start) / 4;
    usleep((useconds_t)((seconds < 0.25 ? seconds : 0.25) * 1e6));
}
