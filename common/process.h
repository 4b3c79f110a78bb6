/* Small services for our own programs that start others. They run as the user. */
#ifndef COMMON_PROCESS_H
#define COMMON_PROCESS_H

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* Inline, so that the Slurm plugin links none of the others. */
static inline bool process_is_gone(uint32_t pid)
{
    return pid == 0 || pid > INT_MAX || (kill((pid_t)pid, 0) < 0 && errno == ESRCH);
}

/* Of the standard streams, the first `count` become /dev/null; but not `kept`, which may be -1. */
void process_give_up_streams(int count, int kept);

/* What a shell would give as $?. */
int process_shell_status(int wait_status);

/* Says why exec has just failed, and exits as a shell would. */
_Noreturn void process_exec_failed(const char *program);

/* In a forked helper: takes this name, so that whoever kills its parent by name misses it, and
 * gives up every descriptor but `kept`, so that nobody waits for it to close a pipe. */
void process_detach(const char *name, int kept);

/* Runs a command without stdin and stdout, and returns its wait status, or -1. SIGALRM ends it
 * after `seconds`. It inherits the descriptor `kept` (or -1) despite close-on-exec. */
int process_run_helper(const char *const *command, unsigned seconds, int kept);

#endif
