/* Starting another program: this image's spool is settled, and the sampler is kept from a program
 * that cannot take it. All of this may run in the child of a vfork, so it only uses the stack. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/error.h"
#include "common/preload.h"
#include "sampler/launcher.h"
#include "sampler/process.h"
#include "sampler/wrap/real.h"

#define PRELOAD_PREFIX "LD_PRELOAD="
#define PREFIX_LENGTH (sizeof PRELOAD_PREFIX - 1)

struct start {
    const char *program;
    bool searches_path;
    char *const *arguments;
    char *const *environment;
    int (*run)(const struct start *start);

    int fd; /* for fexecve() */

    /* For posix_spawn(). */
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static const char *own_path;

__attribute__((constructor)) static void find_own_path(void)
{
    Dl_info info;
    if (dladdr(&own_path, &info))
        own_path = info.dli_fname;
}

static bool must_leave(const struct start *start, const char *preloads)
{
    /* As in a container, where the loader would complain on the program's stderr. */
    if (syscall(SYS_faccessat, AT_FDCWD, own_path, R_OK) < 0)
        return true;
    const char *search_path = getenv("PATH") ? getenv("PATH") : "/bin:/usr/bin";
    enum preload_verdict verdict =
        preload_judge(start->program, start->searches_path ? search_path : NULL, preloads);
    if (verdict != PRELOAD_FINE)
        launcher_tell_user("%s is not profiled: %s", start->program, preload_reason(verdict));
    return preload_is_harmful(verdict);
}

static int run_without_sampler(struct start *start, size_t entry, size_t count)
{
    char preloads[strlen(start->environment[entry]) + 1];
    memcpy(preloads, PRELOAD_PREFIX, PREFIX_LENGTH);
    preload_rewrite(start->environment[entry] + PREFIX_LENGTH, NULL, preloads + PREFIX_LENGTH,
                    sizeof preloads - PREFIX_LENGTH);
    char *environment[count + 1];
    memcpy(environment, start->environment, sizeof environment);
    environment[entry] = preloads;
    if (!preloads[PREFIX_LENGTH])
        memmove(environment + entry, environment + entry + 1, (count - entry) * sizeof(char *));
    struct start changed = *start;
    changed.environment = environment;
    return start->run(&changed);
}

static int start_program(struct start start)
{
    size_t count = 0;
    size_t entry = SIZE_MAX;
    for (; own_path && start.environment && start.environment[count]; count++)
        if (strncmp(start.environment[count], PRELOAD_PREFIX, PREFIX_LENGTH) == 0 &&
            strstr(start.environment[count], own_path))
            entry = count;
    int saved_errno = errno;
    bool leaves = entry != SIZE_MAX && must_leave(&start, start.environment[entry]);
    errno = saved_errno;
    return leaves ? run_without_sampler(&start, entry, count) : start.run(&start);
}

static int run_exec(const struct start *start)
{
    /* An exec that is bound to fail must not cost this process its spool. */
    int saved_errno = errno;
    if (!strchr(start->program, '/') || syscall(SYS_faccessat, AT_FDCWD, start->program, X_OK) == 0)
        process_note_ending(ENDING_EXEC, 0);
    errno = saved_errno;
    int result = start->fd >= 0 ? REAL(fexecve)(start->fd, start->arguments, start->environment)
                 : start->searches_path
                     ? REAL(execvpe)(start->program, start->arguments, start->environment)
                     : REAL(execve)(start->program, start->arguments, start->environment);
    process_note_ending(ENDING_NONE, 0);
    return result;
}

static int exec(const char *program, bool searches_path, char *const *arguments,
                char *const *environment, int fd)
{
    return start_program((struct start){.program = program,
                                        .searches_path = searches_path,
                                        .arguments = arguments,
                                        .environment = environment,
                                        .run = run_exec,
                                        .fd = fd});
}

EXPORT int execve(const char *path, char *const arguments[], char *const environment[])
{
    return exec(path, false, arguments, environment, -1);
}

EXPORT int execv(const char *path, char *const arguments[])
{
    return exec(path, false, arguments, environ, -1);
}

EXPORT int execvpe(const char *file, char *const arguments[], char *const environment[])
{
    return exec(file, true, arguments, environment, -1);
}

EXPORT int execvp(const char *file, char *const arguments[])
{
    return exec(file, true, arguments, environ, -1);
}

EXPORT int fexecve(int fd, char *const arguments[], char *const environment[])
{
    if (fd < 0)
        return REAL(fexecve)(fd, arguments, environment);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return exec(path, false, arguments, environment, fd);
}

static int exec_list(const char *program, bool searches_path, bool has_environment,
                     const char *first, va_list list)
{
    va_list counting;
    va_copy(counting, list);
    size_t count = 0;
    for (const char *argument = first; argument; argument = va_arg(counting, const char *))
        count++;
    va_end(counting);

    char *arguments[count + 1];
    arguments[0] = (char *)first;
    for (size_t i = 1; i <= count; i++)
        arguments[i] = va_arg(list, char *);
    return exec(program, searches_path, arguments,
                has_environment ? va_arg(list, char *const *) : environ, -1);
}

#define EXEC_LIST(name, searches_path, has_environment)                                            \
    EXPORT int name(const char *program, const char *first, ...)                                   \
    {                                                                                              \
        va_list list;                                                                              \
        va_start(list, first);                                                                     \
        int result = exec_list(program, searches_path, has_environment, first, list);              \
        va_end(list);                                                                              \
        return result;                                                                             \
    }

EXEC_LIST(execl, false, false)
EXEC_LIST(execlp, true, false)
EXEC_LIST(execle, false, true)

static int run_spawn(const struct start *start)
{
    return (start->searches_path ? REAL(posix_spawnp) : REAL(posix_spawn))(
        start->pid, start->program, start->actions, start->attributes, start->arguments,
        start->environment);
}

#define SPAWN(name, searches_path)                                                                 \
    EXPORT int name(pid_t *pid, const char *program, const posix_spawn_file_actions_t *actions,    \
                    const posix_spawnattr_t *attributes, char *const arguments[],                  \
                    char *const environment[])                                                     \
    {                                                                                              \
        return start_program((struct start){program, searches_path, arguments, environment,        \
                                            run_spawn, -1, pid, actions, attributes});             \
    }

SPAWN(posix_spawn, false)
SPAWN(posix_spawnp, true)
