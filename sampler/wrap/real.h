/* Finds the real functions that our wrappers replace. */
#ifndef SAMPLER_WRAP_REAL_H
#define SAMPLER_WRAP_REAL_H

#include "sampler/process/kernel.h"

#define EXPORT __attribute__((visibility("default")))

/* The functions that are wrapped for a reason other than counting them. */
#define REAL_FUNCTIONS(X)                                                                          \
    X(pthread_create)                                                                              \
    X(thrd_create)                                                                                 \
    X(unshare)                                                                                     \
    X(setns)                                                                                       \
    X(fork)                                                                                        \
    X(wait)                                                                                        \
    X(waitpid)                                                                                     \
    X(wait3)                                                                                       \
    X(wait4)                                                                                       \
    X(waitid)                                                                                      \
    X(system)                                                                                      \
    X(pclose)                                                                                      \
    X(syscall)                                                                                     \
    X(prctl)                                                                                       \
    X(mlockall)                                                                                    \
    X(munlockall)                                                                                  \
    X(sigset)                                                                                      \
    X(dlclose)                                                                                     \
    X(sigaction)                                                                                   \
    X(signal)                                                                                      \
    X(__sysv_signal)                                                                               \
    X(sigprocmask)                                                                                 \
    X(pthread_sigmask)                                                                             \
    X(sigaltstack)                                                                                 \
    X(execve)                                                                                      \
    X(execvpe)                                                                                     \
    X(fexecve)                                                                                     \
    X(posix_spawn)                                                                                 \
    X(posix_spawnp)                                                                                \
    X(__sigsetjmp)                                                                                 \
    X(getcontext)                                                                                  \
    X(swapcontext)                                                                                 \
    X(setcontext)                                                                                  \
    X(longjmp)                                                                                     \
    X(_longjmp)                                                                                    \
    X(siglongjmp)                                                                                  \
    X(__longjmp_chk)                                                                               \
    X(daemon)                                                                                      \
    X(abort)                                                                                       \
    X(_exit)

enum real_function {
#define X(name) REAL_##name,
    REAL_FUNCTIONS(X)
#undef X
    REAL_COUNT
};

#define REAL(name) ((typeof(name) *)real_function(REAL_##name))
void *real_function(enum real_function function);

/* The same, but NULL if it has not been resolved yet. This never calls the loader. */
void *real_function_if_resolved(enum real_function function);

/* Resolves them all ahead of time, because the first call of one may come in a signal handler or
 * after a fork, where the loader must not be asked. */
void real_resolve_all(void);

/* The next definition of `name` after ours, or NULL. Keeps errno. */
void *real_next(const char *name);

/* A handle for the library, other than us, that defines `name`, even one loaded with RTLD_LOCAL;
 * or NULL. That library then stays loaded for good. */
void *real_find_library(const char *name);

/* The same, for the library that holds `symbol`. */
void *real_library_of(const void *symbol);

/* dlsym() that leaves no error for the program's dlerror() to find. */
void *real_symbol(void *library, const char *name);

#endif
