/* A library that is at work before the sampler's constructor runs: it brings an allocator that
 * opens a file, and its own constructor does I/O and starts a thread. */
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

static _Alignas(16) char heap[64 << 20];
static _Atomic size_t used;

void *malloc(size_t size)
{
    char byte;
    int fd = open("/dev/zero", O_RDONLY);
    CHECK(read(fd, &byte, 1) == 1 && close(fd) == 0);
    size_t rounded = (size + 31) / 16 * 16;
    size_t *block = (size_t *)(heap + atomic_fetch_add(&used, rounded));
    *block = size;
    return block + 2;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size + 1);
}

void *realloc(void *old, size_t size)
{
    size_t kept = old ? ((size_t *)old)[-2] : 0;
    void *block = malloc(size + 1);
    return kept ? memcpy(block, old, kept < size ? kept : size) : block;
}

void free(void *block)
{
    (void)block;
}

NAMED static void *early_thread(void *unused)
{
    burn(0.1);
    return unused;
}

__attribute__((constructor)) static void start_early(void)
{
    pthread_t thread;
    CHECK(write(STDOUT_FILENO, "early\n", 6) == 6);
    CHECK(pthread_create(&thread, NULL, early_thread, NULL) == 0);
    pthread_join(thread, NULL);
}
