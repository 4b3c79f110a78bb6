/* kernels SECONDS NAME...: runs each kernel for that much CPU time. Each is purely of one kind. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define KERNEL __attribute__((noinline)) void

enum {
    LARGE = 8 << 20, /* elements: 64 MiB an array */
    SMALL = 512,
    ROUNDS = 2000
};

double *a, *b, *c;
uint32_t *order;
double small_in[SMALL], small_out[SMALL];
uint32_t words[SMALL];
volatile double real_sink = 1.5;
volatile uint64_t integer_sink = 1;

KERNEL triad(void)
{
    double *restrict out = a;
    const double *restrict x = b;
    const double *restrict y = c;
    double scale = real_sink;
    for (size_t i = 0; i < LARGE; i++)
        out[i] = x[i] + scale * y[i];
}

KERNEL chase(void)
{
    uint32_t at = (uint32_t)integer_sink;
    for (size_t i = 0; i < LARGE / 64; i++)
        at = order[at];
    integer_sink = at;
}

KERNEL gather(void)
{
    double *restrict out = a;
    const double *restrict x = b;
    const int32_t *restrict index = (const int32_t *)order;
    for (size_t i = 0; i < LARGE; i++)
        out[i] = 2 * x[index[i]];
}

KERNEL gather_sum(void)
{
    double sum = 0;
    for (size_t i = 0; i < LARGE; i++)
        sum += b[order[i]];
    real_sink = sum;
}

KERNEL polynomial(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < SMALL; i++) {
            double x = small_in[i];
            double y = ((((0.11 * x + 0.12) * x + 0.13) * x + 0.14) * x + 0.15) * x + 0.16;
            small_out[i] = ((((y * x + 0.17) * x + 0.18) * x + 0.19) * x + 0.21) * x + 0.22;
        }
        __asm__ volatile("" ::: "memory");
    }
}

KERNEL divide(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < SMALL; i++)
            small_out[i] = 3 / (small_in[i] + 1);
        __asm__ volatile("" ::: "memory");
    }
}

KERNEL hash_words(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < SMALL; i++) {
            uint32_t x = words[i] + 1;
            x = (x ^ x >> 16) * 0x45d9f3b;
            x = (x ^ x >> 15) * 0x119de1f3;
            words[i] = x ^ x >> 16;
        }
        __asm__ volatile("" ::: "memory");
    }
}

KERNEL recurrence(void)
{
    double x = 0.3;
    for (size_t i = 0; i < LARGE / 8; i++)
        x = 3.9 * x * (1 - x);
    real_sink = x;
}

KERNEL dot(void)
{
    double sum = 0;
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < SMALL; i++)
            sum += small_in[i] * small_out[i];
    real_sink = sum;
}

KERNEL integrate(void)
{
    double sum = 0;
    for (int i = 0; i < LARGE / 8; i++)
        sum += 4 / (1 + (i + 0.5) * (i + 0.5));
    real_sink = sum;
}

KERNEL shuffle_bits(void)
{
    uint64_t x = integer_sink;
    for (size_t i = 0; i < LARGE / 8; i++) {
        x ^= x << 13;
        x ^= x >> 7;
        x ^= x << 17;
    }
    integer_sink = x;
}

KERNEL kernel_calls(void)
{
    static char buffer[1 << 16];
    for (int round = 0; round < 20; round++)
        integer_sink = (uint64_t)syscall(SYS_getrandom, buffer, sizeof buffer, 0);
}

static void fill_large_arrays(void)
{
    a = malloc(LARGE * sizeof *a);
    b = malloc(LARGE * sizeof *b);
    c = malloc(LARGE * sizeof *c);
    order = malloc(LARGE * sizeof *order);
    if (!a || !b || !c || !order)
        exit(1);
    /* One cycle through all elements, in no order that a prefetcher sees. */
    for (size_t i = 0; i < LARGE; i++) {
        a[i] = b[i] = c[i] = 1;
        order[i] = (uint32_t)((i * 1664533 + 1013904223) % LARGE);
    }
}

static void run(const char *name, double seconds)
{
#define ENTRY(function, is_large)                                                                  \
    {                                                                                              \
#function, function, is_large                                                              \
    }
    static const struct {
        const char *name;
        void (*run)(void);
        bool is_large;
    } kernels[] = {
        ENTRY(triad, true),       ENTRY(chase, true),         ENTRY(gather, true),
        ENTRY(gather_sum, true),  ENTRY(polynomial, false),   ENTRY(divide, false),
        ENTRY(hash_words, false), ENTRY(recurrence, false),   ENTRY(dot, false),
        ENTRY(integrate, false),  ENTRY(shuffle_bits, false), ENTRY(kernel_calls, false),
    };
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        if (strcmp(name, kernels[i].name) != 0)
            continue;
        if (kernels[i].is_large && !a)
            fill_large_arrays();
        for (clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC); clock() < end;)
            kernels[i].run();
    }
}

int main(int argc, char **argv)
{
    for (size_t i = 0; i < SMALL; i++)
        small_in[i] = small_out[i] = 0.5;
    for (int i = 2; i < argc; i++)
        run(argv[i], strtod(argv[1], NULL));
    return 0;
}
