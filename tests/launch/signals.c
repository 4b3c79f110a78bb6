/* Creates ready.0, waits for SIGUSR1, and says how often it came within a second of the first. */
#include <signal.h>
#include <stdio.h>
#include <time.h>

int main(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    FILE *ready = fopen("ready.0", "w");
    if (!ready || fclose(ready) != 0)
        return 1;

    int count = 0;
    for (struct timespec wait = {.tv_sec = 60}; sigtimedwait(&set, NULL, &wait) > 0; count++)
        wait.tv_sec = 1;
    printf("SIGUSR1 came %d times\n", count);
    return 0;
}
