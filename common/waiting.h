/* Waiting for something that gives no signal. */
#ifndef COMMON_WAITING_H
#define COMMON_WAITING_H

#include "common/clock.h"

/* Sleeps before another look at something awaited since `start`, from seconds_now(): briefly at
 * first, then longer. */
void pause_since(double start);

#endif
