/* Waiting for something that gives no signal. */
#ifndef COMMON_WAITING_H
#define COMMON_WAITING_H

/* On the monotonic clock. */
double seconds_now(void);

/* Sleeps before another look at something awaited since `start`: briefly at first, then longer. */
void pause_since(double start);

#endif
