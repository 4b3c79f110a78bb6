/* What a compiler's generated code expects of a GPU runtime: kernels that are known by their host
 * stubs, and a launch's configuration held from `<<<...>>>` until the stub asks for it.
 * Include it once, with PREFIX defined as the start of the runtime's private names. */
#ifndef TESTS_GPU_DOUBLES_REGISTRY_H
#define TESTS_GPU_DOUBLES_REGISTRY_H

#include "tests/gpu/doubles/device.h"

static struct {
    const void *stub;
    const char *name;
} kernels[16];
static size_t kernel_count;

static inline const char *name_of_kernel(const void *stub)
{
    for (size_t i = 0; i < kernel_count; i++)
        if (kernels[i].stub == stub)
            return kernels[i].name;
    return NULL;
}

/* The arguments that a double has no use for are left off. */
void **register_binary(void) __asm__(PREFIX "RegisterFatBinary");
void register_kernel(void **binary, const void *stub,
                     const char *name) __asm__(PREFIX "RegisterFunction");
int do_nothing(void) __asm__(PREFIX "UnregisterFatBinary");
#define DOES_NOTHING(own, name)                                                                    \
    int own(void) __asm__(PREFIX name) __attribute__((alias(PREFIX "UnregisterFatBinary")))
DOES_NOTHING(end_binary, "RegisterFatBinaryEnd");
DOES_NOTHING(push_configuration, "PushCallConfiguration");
DOES_NOTHING(pop_configuration, "PopCallConfiguration");

void **register_binary(void)
{
    return (void **)kernels;
}

void register_kernel(void **binary, const void *stub, const char *name)
{
    (void)binary;
    kernels[kernel_count].stub = stub;
    kernels[kernel_count++].name = name;
}

int do_nothing(void)
{
    return 0;
}

/* Calls that are alike in CUDA and HIP. An event is when the queue was next empty. */
#define UNTRACED_CALLS(prefix, empty_at)                                                           \
    prefix##Error_t prefix##EventCreate(prefix##Event_t *event)                                    \
    {                                                                                              \
        int64_t *time = malloc(sizeof *time);                                                      \
        *event = (void *)time;                                                                     \
        return prefix##Success;                                                                    \
    }                                                                                              \
    prefix##Error_t prefix##EventRecord(prefix##Event_t event, prefix##Stream_t stream)            \
    {                                                                                              \
        (void)stream;                                                                              \
        *(int64_t *)event = (empty_at);                                                            \
        return prefix##Success;                                                                    \
    }                                                                                              \
    prefix##Error_t prefix##EventElapsedTime(float *ms, prefix##Event_t start,                     \
                                             prefix##Event_t end)                                  \
    {                                                                                              \
        *ms = (float)(*(int64_t *)end - *(int64_t *)start) / 1e6F;                                 \
        return prefix##Success;                                                                    \
    }                                                                                              \
    prefix##Error_t prefix##GetLastError(void)                                                     \
    {                                                                                              \
        return prefix##Success;                                                                    \
    }                                                                                              \
    prefix##Error_t prefix##Malloc(void **memory, size_t bytes)                                    \
    {                                                                                              \
        *memory = malloc(bytes);                                                                   \
        return prefix##Success;                                                                    \
    }

#endif
