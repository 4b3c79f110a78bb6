/* Activity records as the oldest CUDA that we read writes them, or as the headers' own release. */
#ifndef TESTS_GPU_DOUBLES_CUPTI_RECORDS_H
#define TESTS_GPU_DOUBLES_CUPTI_RECORDS_H

#include <stddef.h>

#include "tests/gpu/doubles/cuda_driver.h"

#ifdef AS_CUDA_11
#define API_VERSION 13
typedef CUpti_ActivityKernel5 kernel_record;
typedef CUpti_ActivityMemcpy4 copy_record;
typedef CUpti_ActivityMemcpyPtoP3 peer_record;
#else
#define API_VERSION CUPTI_API_VERSION
#if CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif
#if CUPTI_API_VERSION >= 26
typedef CUpti_ActivityMemcpy6 copy_record;
#else
typedef CUpti_ActivityMemcpy5 copy_record;
#endif
typedef CUpti_ActivityMemcpyPtoP4 peer_record;
#endif

/* The versions in between, which no double writes. */
#define SAME_PLACE(first, later, field)                                                            \
    _Static_assert(offsetof(CUpti_Activity##first, field) ==                                       \
                       offsetof(CUpti_Activity##later, field),                                     \
                   #later " moved " #field);
#define SAME_PLACES(first, later, field)                                                           \
    SAME_PLACE(first, later, field)                                                                \
    SAME_PLACE(first, later, start)                                                                \
    SAME_PLACE(first, later, end)                                                                  \
    SAME_PLACE(first, later, deviceId) SAME_PLACE(first, later, correlationId)
SAME_PLACES(Kernel5, Kernel6, name)
SAME_PLACES(Kernel5, Kernel7, name)
SAME_PLACES(Kernel5, Kernel8, name)
SAME_PLACES(Kernel5, Kernel9, name)
#if CUPTI_API_VERSION >= 130200
SAME_PLACES(Kernel5, Kernel11, name)
#endif
SAME_PLACES(Memcpy4, Memcpy5, bytes)
SAME_PLACES(MemcpyPtoP3, MemcpyPtoP4, bytes)

static inline size_t record_size(CUpti_ActivityKind kind)
{
    return kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ? sizeof(kernel_record)
           : kind == CUPTI_ACTIVITY_KIND_MEMCPY          ? sizeof(copy_record)
                                                         : sizeof(peer_record);
}

static inline CUpti_ActivityKind record_kind(const struct operation *operation)
{
    if (operation->kernel)
        return CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
    return operation->copy_kind == CUPTI_ACTIVITY_MEMCPY_KIND_PTOP ? CUPTI_ACTIVITY_KIND_MEMCPY2
                                                                   : CUPTI_ACTIVITY_KIND_MEMCPY;
}

#define FILL(type, ...)                                                                            \
    *(type *)place = (type)                                                                        \
    {                                                                                              \
        .kind = kind, .start = start, .end = end, .deviceId = operation->device,                   \
        .correlationId = operation->correlation, __VA_ARGS__                                       \
    }

/* Work that has not ended has no times. */
static inline void record_write(void *place, const struct operation *operation, int64_t offset_ns)
{
    bool has_ended = operation->end_ns <= time_on(CLOCK_MONOTONIC);
    uint64_t start = has_ended ? (uint64_t)(operation->start_ns + offset_ns) : 0;
    uint64_t end = has_ended ? (uint64_t)(operation->end_ns + offset_ns) : 0;
    CUpti_ActivityKind kind = record_kind(operation);
    if (kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        FILL(kernel_record, .name = operation->kernel);
    else if (kind == CUPTI_ACTIVITY_KIND_MEMCPY2)
        FILL(peer_record, .copyKind = operation->copy_kind, .bytes = operation->bytes);
    else
        FILL(copy_record, .copyKind = operation->copy_kind, .bytes = operation->bytes);
}

#endif
