#include "launch/stand_in.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WITNESS_WAIT_NS = 100 * 1000 * 1000,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128
};

/* The stop signals keep their action, so that a shell's job control sees this process stop. */
static sigset_t relayed_signals(void)
{
    sigset_t set;
    sigfillset(&set);
    sigdelset(&set, SIGTSTP);
    sigdelset(&set, SIGTTIN);
    sigdelset(&set, SIGTTOU);
    return set;
}

static sigset_t only(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    return set;
}

/* Of the standard streams, the first `count` become /dev/null. */
static void give_up_streams(int count, int kept)
{
    int null = open("/dev/null", O_RDWR);
    for (int fd = 0; fd < count && null >= 0; fd++)
        if (fd != kept)
            dup2(null, fd);
    if (null >= count)
        close(null);
}

void stand_in_detach(const char *name, int kept)
{
    prctl(PR_SET_NAME, name);
    strncpy(program_invocation_name, name, strlen(program_invocation_name));
    DIR *open_files = opendir("/proc/self/fd");
    for (const struct dirent *entry; open_files && (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != kept && fd != dirfd(open_files))
            close(fd);
    }
    if (open_files)
        closedir(open_files);
    give_up_streams(3, kept);
}

/* A signal does not say whether it was sent to us alone, or to the process group or the whole job
 * and so to the child too. The witness is a bystander that gets only the second kind. */
static _Noreturn void be_witness(int line)
{
    stand_in_detach("witness", line);
    for (unsigned char number; read(line, &number, 1) == 1;) {
        sigset_t set = only(number);
        bool got_it = sigtimedwait(&set, NULL, &(struct timespec){0, WITNESS_WAIT_NS}) > 0;
        send(line, &got_it, 1, MSG_NOSIGNAL);
    }
    _exit(0);
}

/* Returns the line to it, or -1. */
static int witness_start(pid_t *pid)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return -1;
    if ((*pid = fork()) == 0) {
        close(ends[0]);
        be_witness(ends[1]);
    }
    close(ends[1]);
    return ends[0];
}

static bool witness_got(int line, unsigned char number)
{
    bool got_it = false;
    return send(line, &number, 1, MSG_NOSIGNAL) == 1 && read(line, &got_it, 1) == 1 && got_it;
}

static bool was_told_to_end;

bool stand_in_was_told_to_end(void)
{
    return was_told_to_end;
}

static int relay_until_end(pid_t child, const sigset_t *relayed)
{
    pid_t witness = -1;
    int line = witness_start(&witness), status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(relayed, &info);
        was_told_to_end |= number == SIGTERM || number == SIGHUP;
        /* A timer is the sampler's, if a profiled batch script has preloaded it here. */
        if (number > 0 && number != SIGCHLD && info.si_code != SI_TIMER &&
            !witness_got(line, number))
            kill(child, number);
    }
    if (witness > 0 && kill(witness, SIGKILL) == 0)
        waitpid(witness, NULL, 0);
    if (line >= 0)
        close(line);
    return status;
}

int stand_in_run(void (*become)(void *context), void *context, struct error *error)
{
    sigset_t relayed = relayed_signals(), old_mask;
    sigprocmask(SIG_BLOCK, &relayed, &old_mask);
    sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    pid_t parent = getpid(), child = fork();
    if (child > 0) {
        give_up_streams(2, -1);
        return relay_until_end(child, &relayed);
    }
    if (child < 0)
        error_set(error, errno, "cannot start a process: %m");
    else if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
        raise(SIGKILL);
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &old_mask, NULL);
    if (child == 0)
        become(context);
    return -1;
}

void stand_in_allow_interrupt(void)
{
    sigset_t set = only(SIGINT);
    sigtimedwait(&set, NULL, &(struct timespec){0});
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

int stand_in_shell_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

void stand_in_end(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        exit(WEXITSTATUS(wait_status));
    int number = WTERMSIG(wait_status);
    sigset_t set = only(number);
    prctl(PR_SET_DUMPABLE, 0); /* our core must not replace the child's */
    signal(number, SIG_DFL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    _exit(stand_in_shell_status(wait_status));
}

void stand_in_exec_failed(const char *program)
{
    message("cannot run %s: %m", program);
    _exit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

int stand_in_helper(const char *const *command, unsigned seconds, int kept)
{
    pid_t pid = fork();
    if (pid == 0) {
        give_up_streams(2, kept);
        fcntl(kept, F_SETFD, 0);
        sigset_t set = only(SIGALRM);
        signal(SIGALRM, SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &set, NULL);
        alarm(seconds);
        execvp(command[0], (char *const *)command);
        stand_in_exec_failed(command[0]);
    }
    int status = -1;
    while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}
