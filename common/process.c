#include "common/process.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/error.h"

enum {
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL_BASE = 128
};

void process_give_up_streams(int count, int kept)
{
    int null = open("/dev/null", O_RDWR);
    for (int fd = 0; fd < count && null >= 0; fd++)
        if (fd != kept)
            dup2(null, fd);
    if (null >= count)
        close(null);
}

void process_detach(const char *name, int kept)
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
    process_give_up_streams(3, kept);
}

int process_shell_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? STATUS_SIGNAL_BASE + WTERMSIG(wait_status)
                                    : WEXITSTATUS(wait_status);
}

void process_exec_failed(const char *program)
{
    message("cannot run %s: %m", program);
    _exit(errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN);
}

int process_run_helper(const char *const *command, unsigned seconds, int kept)
{
    pid_t pid = fork();
    if (pid == 0) {
        process_give_up_streams(2, kept);
        fcntl(kept, F_SETFD, 0);
        sigset_t set;
        sigemptyset(&set);
        sigaddset(&set, SIGALRM);
        signal(SIGALRM, SIG_DFL);
        sigprocmask(SIG_UNBLOCK, &set, NULL);
        alarm(seconds);
        execvp(command[0], (char *const *)command);
        process_exec_failed(command[0]);
    }
    int status = -1;
    while (pid > 0 && waitpid(pid, &status, 0) < 0 && errno == EINTR)
        continue;
    return status;
}
