/* Works for a tenth of a second beneath each kind of frame, then writes and waits. With -DPLUGIN it
 * is the library that the program loads, by the path in its argument. */
#include <alloca.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "work.h"

#ifdef __ARM_FEATURE_SVE
#include <arm_sve.h>
#endif

enum {
    ROUNDS = 1000000
};

/* It calls nothing, so its return address is only in a register. */
NAMED static void leaf(long rounds)
{
    while (rounds-- > 0)
        __asm__ volatile("");
}

NAMED static void repeat(void (*function)(long))
{
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.1;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        function(ROUNDS);
}

#ifdef PLUGIN

void in_plugin(void);
void in_plugin(void)
{
    for (int i = 0; i < 5; i++)
        repeat(leaf);
}

#else

#ifdef __aarch64__
void without_tables(long rounds);
__asm__(
    ".text\n .globl without_tables\n .type without_tables, @function\n without_tables:\n hint 34\n"
    "sub sp, sp, 160\n stp d8, d9, [sp]\n str x30, [sp, 16]\n"
    "1: subs x0, x0, 1\n b.eq 2f\n b 1b\n"
    "2: ldr x30, [sp, 16]\n ldp d8, d9, [sp], 160\n ret\n"
    ".size without_tables, .-without_tables\n");
#else
#define without_tables leaf
#endif

NAMED static void large_frame(void)
{
    volatile char buffer[1 << 20];
    buffer[0] = 1;
    repeat(leaf);
    buffer[1] = buffer[0];
}

NAMED static void variable_frame(int bytes)
{
    volatile char *buffer = alloca((size_t)bytes);
    buffer[0] = 1;
    repeat(leaf);
    buffer[1] = buffer[0];
}

/* Its size depends on the length of a vector. */
NAMED static void vector_frame(void)
{
#ifdef __ARM_FEATURE_SVE
    svfloat64_t vectors = svdup_f64(1);
    __asm__ volatile("" : : "r"(&vectors) : "memory");
#endif
    repeat(leaf);
}

NAMED static void on_signal(int number)
{
    (void)number;
    for (int i = 0; i < 3; i++)
        repeat(leaf);
}

NAMED static void *in_thread(void *unused)
{
    repeat(leaf);
    return unused;
}

NAMED static void write_file(void)
{
    FILE *file = fopen("numbers", "w");
    CHECK(file);
    for (int i = 0; i < 100; i++)
        CHECK(fprintf(file, "%d %d %d %d %d %d %d %.1f %s\n", 1, 2, 3, 4, 5, 6, 7, 8.5, "nine") ==
              23);
    CHECK(fclose(file) == 0);
    struct stat status;
    CHECK(stat("numbers", &status) == 0 && status.st_size == 2300);
    double real = 0;
    CHECK((file = fopen("numbers", "r")) &&
          fscanf(file, "1 2 3 4 5 6 7 %lf", &real) == 1); /* NOLINT(cert-err34-c) */
    CHECK(real == 8.5 && fclose(file) == 0);
}

NAMED static void rest(void)
{
    CHECK(usleep(200000) == 0);
}

int main(int argc, char **argv)
{
    repeat(leaf);
    repeat(without_tables);
    large_frame();
    variable_frame(1000 * argc);
    vector_frame();
    CHECK(signal(SIGUSR1, on_signal) != SIG_ERR && raise(SIGUSR1) == 0);
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, in_thread, NULL) == 0 && pthread_join(thread, NULL) == 0);
    void *plugin = argc > 1 ? dlopen(argv[1], RTLD_NOW) : NULL;
    CHECK(plugin);
    ((void (*)(void))dlsym(plugin, "in_plugin"))();
    write_file();
    printf("%d %.1f %s\n", 7, 8.5, "nine");
    rest();
    return 0;
}

#endif
