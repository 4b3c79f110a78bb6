/* own_signals WAY: uses signals in a way that could collide with the sampler's. */
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "work.h"

static volatile sig_atomic_t arrived[NSIG];

static void count(int number)
{
    arrived[number]++;
}

NAMED static void work(double seconds)
{
    burn(seconds);
}

static void own_timers(void)
{
    struct itimerval often = {{0, 10000}, {0, 10000}};
    signal(SIGPROF, count);
    signal(SIGALRM, count);
    CHECK(setitimer(ITIMER_PROF, &often, NULL) == 0 && setitimer(ITIMER_REAL, &often, NULL) == 0);
    work(0.3);
    CHECK(arrived[SIGPROF] >= 10 && arrived[SIGALRM] >= 10);
}

static void set_every_handler(sighandler_t handler)
{
    for (int number = 1; number < NSIG; number++)
        CHECK(signal(number, handler) != count);
    work(0.3);
    for (int number = 1; number < NSIG; number++)
        CHECK(arrived[number] == 0);
    raise(SIGURG);
    CHECK(arrived[SIGURG] == (handler == count) && signal(SIGURG, SIG_DFL) == handler);
}

static void *work_with_all_blocked(void *unused)
{
    sigset_t blocked;
    CHECK(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && sigismember(&blocked, SIGURG));
    work(0.1);
    return unused;
}

static void block_everything(void)
{
    sigset_t all, before;
    sigfillset(&all);
    signal(SIGURG, count);
    CHECK(sigprocmask(SIG_SETMASK, &all, &before) == 0 && !sigismember(&before, SIGURG));
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work_with_all_blocked, NULL) == 0);
    pthread_join(thread, NULL);
    work(0.3);
    CHECK(sigtimedwait(&all, NULL, &(struct timespec){0}) == -1);

    raise(SIGURG);
    CHECK(arrived[SIGURG] == 0);
    CHECK(sigprocmask(SIG_SETMASK, &before, NULL) == 0 && arrived[SIGURG] == 1);
    CHECK(sigprocmask(SIG_SETMASK, &all, NULL) == 0 && kill(getpid(), SIGURG) == 0);
    sigsuspend(&before);
    CHECK(arrived[SIGURG] == 2);
}

static void block_for_a_moment(int number)
{
    sigset_t all, before, after;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    arrived[number]++;
    sigprocmask(SIG_SETMASK, &before, NULL);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &after) == 0 && sigismember(&after, SIGURG));
}

/* The mask that a handler saves and puts back must end with that handler. */
static void block_in_handlers(void)
{
    struct sigaction action = {.sa_handler = block_for_a_moment};
    CHECK(sigaction(SIGURG, &action, NULL) == 0);
    sigfillset(&action.sa_mask);
    CHECK(sigaction(SIGUSR1, &action, NULL) == 0);
    for (int round = 1; round <= 2; round++) {
        sigset_t blocked;
        CHECK(raise(SIGUSR1) == 0 && raise(SIGURG) == 0 && arrived[SIGURG] == round);
        CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGURG));
    }
    work(0.3);
}

static void change_urgent(int how)
{
    sigset_t urgent;
    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    CHECK(sigprocmask(how, &urgent, NULL) == 0);
}

static void check_urgent(int how)
{
    arrived[SIGURG] = 0;
    CHECK(raise(SIGURG) == 0 && arrived[SIGURG] == (how == SIG_UNBLOCK));
    change_urgent(SIG_UNBLOCK);
    CHECK(arrived[SIGURG] == 1);
}

/* Each jump must put back the mask that `saved` made, and undo `later`. */
static void jump_back(int saved, int later)
{
    static sigjmp_buf buffer;
    change_urgent(saved);
    if (!sigsetjmp(buffer, 1)) {
        change_urgent(later);
        siglongjmp(buffer, 1);
    }
    check_urgent(saved);

    static ucontext_t first, second;
    static volatile int visits;
    visits = 0;
    change_urgent(saved);
    CHECK(getcontext(&first) == 0);
    if (visits++ == 0) {
        change_urgent(later);
        CHECK(swapcontext(&second, &first) == 0);
        check_urgent(later);
        return;
    }
    check_urgent(saved);
    change_urgent(saved);
    setcontext(&second);
}

static void jump_between_masks(void)
{
    signal(SIGURG, count);
    jump_back(SIG_UNBLOCK, SIG_BLOCK);
    jump_back(SIG_BLOCK, SIG_UNBLOCK);
    work(0.3);
}

static void block_behind_our_back(void)
{
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(long){-1}, NULL, sizeof(long));
    work(1.5);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    if (strcmp(argv[1], "timers") == 0)
        own_timers();
    else if (strcmp(argv[1], "resets") == 0)
        set_every_handler(SIG_DFL);
    else if (strcmp(argv[1], "catches") == 0)
        set_every_handler(count);
    else if (strcmp(argv[1], "blocks") == 0)
        block_everything();
    else if (strcmp(argv[1], "handlers") == 0)
        block_in_handlers();
    else if (strcmp(argv[1], "jumps") == 0)
        jump_between_masks();
    else
        block_behind_our_back();
    puts("done");
    return 0;
}
