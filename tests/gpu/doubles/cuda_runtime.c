/* A double of libcudart, to be linked into a program as nvcc links the real one. That one cannot
 * stand on a double of the driver, because the two talk through tables that are not published. */
#include <cuda_runtime_api.h>

#include "tests/gpu/doubles/cuda_driver.h"

#define PREFIX "__cuda"
#include "tests/gpu/doubles/registry.h"

#define TRACED(id, work)                                                                           \
    ANNOUNCED(RUNTIME, CUPTI_RUNTIME_TRACE_CBID_##id, work);                                       \
    return cudaSuccess

static int chosen_device;

UNTRACED_CALLS(cuda, driver_empty_at())

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    (void)device;
    snprintf(properties->name, sizeof properties->name, DEVICE_NAME);
    return cuInit(0) == CUDA_SUCCESS ? cudaSuccess : cudaErrorNoDevice;
}

cudaError_t cudaSetDevice(int device)
{
    chosen_device = device;
    return cudaSuccess;
}

cudaError_t cudaMallocHost(void **memory, size_t bytes)
{
    return cudaMalloc(memory, bytes);
}

cudaError_t cudaFree(void *memory)
{
    CUcontext context;
    free(memory);
    TRACED(cudaFree_v3020, cuDevicePrimaryCtxRetain(&context, chosen_device));
}

static void copy(enum cudaMemcpyKind kind, size_t bytes)
{
    driver_copy(kind == cudaMemcpyHostToDevice   ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD
                : kind == cudaMemcpyDeviceToHost ? CUPTI_ACTIVITY_MEMCPY_KIND_DTOH
                                                 : CUPTI_ACTIVITY_MEMCPY_KIND_DTOD,
                bytes);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind)
{
    (void)to, (void)from;
    TRACED(cudaMemcpy_v3020, copy(kind, bytes); driver_wait());
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    (void)to, (void)from, (void)stream;
    TRACED(cudaMemcpyAsync_v3020, copy(kind, bytes));
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    (void)stream;
    TRACED(cudaStreamSynchronize_v3020, driver_wait());
}

cudaError_t cudaDeviceSynchronize(void)
{
    TRACED(cudaDeviceSynchronize_v3020, cuCtxSynchronize());
}

#define LAUNCH(id)                                                                                 \
    (void)shared_bytes, (void)stream;                                                              \
    TRACED(id, cuLaunchKernel((CUfunction)name_of_kernel(stub), grid.x, 1, 1, block.x, 1, 1, 0,    \
                              NULL, arguments, NULL))

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream)
{
    LAUNCH(cudaLaunchKernel_v7000);
}

#if CUDART_VERSION >= 13000
/* NOLINTBEGIN(bugprone-reserved-identifier): what nvcc 13 generates calls to */
cudaError_t __cudaGetKernel(const void **kernel, const void *stub)
{
    *kernel = stub;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream)
{
    LAUNCH(__cudaLaunchKernel_v13000);
}
/* NOLINTEND(bugprone-reserved-identifier) */
#endif
