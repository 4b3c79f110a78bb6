/* The thread on which back ends flush their buffers and read their meters. It cannot be the
 * watcher, whose descriptors are not the ones that the vendors' libraries opened. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>

#include "sampler/gpu/host.h"

#define FIRST_PAUSE_NS (30 * MILLISECOND) /* so that a short run has readings too */
#define STEADY_PAUSE_NS (250 * MILLISECOND)
#define EXIT_TIMEOUT_NS (5 * SECOND)

enum poller_state {
    POLLING,
    ASKED_TO_FINISH,
    FINISHED
};

static atomic_uint state;
static void (*poll_backend)(bool is_last);

void *gpu_poller_run(void *unused)
{
    (void)unused;
    prctl(PR_SET_NAME, "map-gpu");
    for (int64_t pause = FIRST_PAUSE_NS;; pause = smaller(pause * 3 / 2, STEADY_PAUSE_NS)) {
        futex_wait(&state, POLLING, pause);
        if (LOAD(state) != POLLING)
            break;
        poll_backend(false);
    }
    poll_backend(true);
    STORE(state, FINISHED);
    futex_wake(&state);
    return NULL;
}

/* Not on the exiting thread, and not for ever: it may hold a lock of the runtime's, or the device
 * may have hung. */
static void finish_at_exit(void)
{
    if (!process_is_sampled())
        return;
    int saved_errno = errno;
    STORE(state, ASKED_TO_FINISH);
    futex_wake(&state);
    for (int64_t deadline = now_ns() + EXIT_TIMEOUT_NS;
         LOAD(state) != FINISHED && now_ns() < deadline;)
        futex_wait(&state, ASKED_TO_FINISH, SECOND);
    if (LOAD(state) != FINISHED)
        gpu_set_flag(GPU_NOT_FLUSHED);
    errno = saved_errno;
}

void gpu_start_polling(void (*poll)(bool is_last))
{
    int saved_errno = errno;
    poll_backend = poll;
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, gpu_poller_run, NULL) == 0) {
        pthread_detach(thread);
        atexit(finish_at_exit);
    } else {
        gpu_set_flag(GPU_NOT_FLUSHED);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = saved_errno;
}
