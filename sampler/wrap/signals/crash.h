/* Records where a program crashed. Our handler stands in only for the default action of the signals
 * that mean a crash, so a handler of the program's gets its signal straight from the kernel. The
 * program is told that those signals have their default action. */
#ifndef SAMPLER_WRAP_SIGNALS_CRASH_H
#define SAMPLER_WRAP_SIGNALS_CRASH_H

#include <signal.h>

#include "sampler/process/thread.h"

/* Installs the handler for each of those signals that has its default action, or takes it away. */
void crash_watch(void);
void crash_stop_watching(void);

/* Call one of these after a real call has read or changed the action of any signal. They replace
 * our handler in the earlier action by what it stood for, and install it again if the new `handler`
 * is SIG_DFL. For a call that only read the action, that is SIG_ERR. Both keep errno. */
void crash_after_sigaction(int number, sighandler_t handler, struct sigaction *before);
sighandler_t crash_after_signal(int number, sighandler_t handler, sighandler_t before);

/* If another thread is crashing, waits for that to end the process, as it would have already
 * without us. */
void crash_await(void);

struct crash {
    const struct thread *thread; /* NULL if it is not sampled */
    bool is_truncated;
    struct stack stack; /* it holds only return addresses */
};

/* NULL unless a thread of this process has crashed. */
const struct crash *crash_seen(void);

#endif
