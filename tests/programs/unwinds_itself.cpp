// Cancels threads inside wrapped calls, jumps out of one, and takes its own backtrace.
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <dlfcn.h>
#include <execinfo.h>
#include <initializer_list>
#include <pthread.h>
#include <unistd.h>

#include "work.h"

static std::atomic<int> destroyed;
static sigjmp_buf escape;

struct Counted {
    ~Counted()
    {
        destroyed++;
    }
};

static void *wait_for_ever(void *)
{
    Counted counted;
    burn(0.002);
    for (;;)
        sleep(100);
}

static void jump_out(int)
{
    siglongjmp(escape, 1); // NOLINT(cert-err52-cpp)
}

NAMED static void after_jump()
{
    burn(0.3);
}

int main()
{
    for (int i = 0; i < 50; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, nullptr, wait_for_ever, nullptr) == 0);
        usleep(i * 100);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, nullptr) == 0);
    }
    void *frames[32];
    printf("%d destroyed, %d frames\n", destroyed.load(), backtrace(frames, 32));
    for (const char *name : {"_Unwind_RaiseException", "backtrace"}) {
        Dl_info info;
        CHECK(dladdr(dlsym(RTLD_DEFAULT, name), &info));
        puts(info.dli_fname);
    }

    signal(SIGALRM, jump_out);
    if (!sigsetjmp(escape, 1)) { // NOLINT(cert-err52-cpp)
        ualarm(50000, 0);
        pause();
    }
    after_jump();
    return 0;
}
