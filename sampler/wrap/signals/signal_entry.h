/* Runs a handler of the program's on the stack that it would have had without the sampler.
 *
 * Every sampled thread has our signal stack, so the kernel puts the frame of any SA_ONSTACK handler
 * there, even if the program gave that thread no signal stack. signal_entry() is installed in place
 * of such a handler. It moves the frame to the program's own signal stack, or else to the
 * interrupted stack, and jumps to the handler. Every signal is blocked until then, or a second
 * handler would run on our stack. */
#ifndef SAMPLER_WRAP_SIGNALS_SIGNAL_ENTRY_H
#define SAMPLER_WRAP_SIGNALS_SIGNAL_ENTRY_H

#include <signal.h>

#include "sampler/process/kernel.h"

/* A call such as sigsuspend() sets a mask that the signal's frame does not record. Its wrapper
 * keeps the mask here for as long as the call lasts. */
extern THREAD_LOCAL struct masked_wait {
    const sigset_t *volatile mask;
    volatile uintptr_t frame; /* the wrapper's */
} masked_wait;

#define MASKED_WAIT_BEGIN(argument)                                                                \
    (masked_wait.frame = (uintptr_t)__builtin_frame_address(0),                                    \
     masked_wait.mask = (const sigset_t *)(argument))
#define MASKED_WAIT_END() (masked_wait.mask = NULL)

/* For the sampler's own signal, this leads to handle_signal(). */
void signal_entry(int number, siginfo_t *info, void *context);

/* sigaction() for any other signal. It installs signal_entry() where needed, and hides it. */
int signal_entry_change_action(int number, const struct sigaction *action,
                               struct sigaction *before);

/* The program's handler, given the one that the kernel holds for that signal. */
sighandler_t signal_entry_hide(int number, sighandler_t handler);

/* Call this when sampling begins. It also takes over the handlers that are already set. */
void signal_entry_begin(void);

/* From now on signal_entry() makes no system call for the program's signals, so it blocks none. */
void signal_entry_enter_sandbox(void);

#endif
