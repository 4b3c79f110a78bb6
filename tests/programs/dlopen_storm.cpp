// The main thread runs two libraries in turn at the same address, the first for three times as
// long. Other threads load and unload a third, allocate and throw, if there is an argument.
#include <atomic>
#include <dlfcn.h>
#include <stdexcept>
#include <thread>
#include <vector>

#include "work.h"

static std::atomic<bool> is_done;

static void run_library(const char *name, double seconds)
{
    void *library = dlopen(name, RTLD_NOW);
    CHECK(library);
    reinterpret_cast<void (*)(double)>(dlsym(library, "run"))(seconds);
    CHECK(dlclose(library) == 0);
}

static void throw_and_allocate()
{
    while (!is_done) {
        try {
            throw std::runtime_error(std::string(1000, 'x'));
        } catch (const std::exception &error) {
            CHECK(error.what()[999] == 'x');
        }
    }
}

int main(int argc, char **)
{
    std::vector<std::thread> threads;
    if (argc > 1) {
        threads.emplace_back(throw_and_allocate);
        for (int i = 0; i < 2; i++)
            threads.emplace_back([] {
                while (!is_done)
                    run_library("libthird.so", 0);
            });
    }
    for (int i = 0; i < 50; i++) {
        run_library("libfirst.so", 0.015);
        run_library("libsecond.so", 0.005);
    }
    is_done = true;
    for (std::thread &thread : threads)
        thread.join();
    puts("done");
}
