/* GPU work whose counts are known and whose times it measures itself, for CUDA or HIP. It runs on a
 * real GPU and on the doubles, which take a kernel's first argument as its length in ns.
 *
 *   work known [DEVICE]   prints what a profile of it must show
 *   work launches N TIME  prints how long N kernels of that length took
 *   work idle             mostly computes on the host
 *   work copies           mostly copies
 */
#include <string.h>

#include "../programs/work.h"

#ifdef __HIP__
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define DEVICE_PROPERTIES hipDeviceProp_t
#define MALLOC_HOST hipHostMalloc
#else
#define GPU(name) cuda##name
#define DEVICE_PROPERTIES cudaDeviceProp
#define MALLOC_HOST cudaMallocHost
#endif

#define MILLISECOND 1000000LL
#define MEBIBYTE (1 << 20)

static double waited;

#define TRY(call) CHECK((call) == GPU(Success))
#define WAIT(call) (waited -= now(), (call), waited += now())

/* Near enough, since events give the true time: a GPU's clock runs at 1 to 2 GHz. */
__device__ static void pass_time(long long ns)
{
    for (long long start = clock64(); clock64() - start < ns;)
        ;
}

__global__ void warm_up(long long ns)
{
    pass_time(ns);
}

namespace grid
{
template <int order> __global__ void relax(long long ns)
{
    pass_time(ns);
}
} // namespace grid

NAMED static void compute_on_host(double seconds)
{
    spin(seconds);
}

NAMED static void copy(int count, size_t bytes)
{
    char *pageable = (char *)calloc(1, bytes);
    char *pinned;
    char *first;
    char *second;
    TRY(MALLOC_HOST((void **)&pinned, bytes));
    TRY(GPU(Malloc)((void **)&first, bytes));
    TRY(GPU(Malloc)((void **)&second, bytes));
    for (int i = 0; i < count; i++)
        WAIT(GPU(Memcpy)(first, pageable, bytes, GPU(MemcpyHostToDevice))); /* line: upload */
    WAIT(GPU(Memcpy)(second, first, bytes / 2, GPU(MemcpyDeviceToDevice)));
    for (int i = 0; i < 3; i++)
        WAIT(GPU(MemcpyAsync)(pinned, second, 4096, GPU(MemcpyDeviceToHost), 0));
    WAIT(GPU(StreamSynchronize)(0));
    free(pageable);
}

NAMED static void run_known_work(void)
{
    GPU(Event_t) start;
    GPU(Event_t) end;
    TRY(GPU(EventCreate)(&start));
    TRY(GPU(EventCreate)(&end));
    copy(5, 8 * MEBIBYTE);

    /* The queue fills behind the first kernel, so no gap comes between the events. */
    WAIT((warm_up<<<1, 1>>>(300 * MILLISECOND))); /* line: warm_up */
    TRY(GPU(EventRecord)(start, 0));
    for (int i = 0; i < 20; i++)
        WAIT((grid::relax<2><<<1, 32>>>(40 * MILLISECOND))); /* line: relax */
    TRY(GPU(EventRecord)(end, 0));
    WAIT(GPU(DeviceSynchronize)()); /* line: wait */
    compute_on_host(0.5);

    float milliseconds;
    TRY(GPU(EventElapsedTime)(&milliseconds, start, end));
    TRY(GPU(GetLastError)());
    printf("kernel_seconds %f\nwait_seconds %f\n", milliseconds / 1e3, waited);
}

NAMED static void run_launches(int count, long long ns)
{
    double start = now();
    for (int i = 0; i < count; i++)
        warm_up<<<1, 1>>>(ns);
    TRY(GPU(DeviceSynchronize)());
    printf("seconds %f\n", now() - start);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    bool is_known = strcmp(argv[1], "known") == 0;
    int number = argc > 2 ? atoi(argv[2]) : 0;
    DEVICE_PROPERTIES properties;
    GPU(Error_t) error = GPU(GetDeviceProperties)(&properties, is_known ? number : 0);
    if (error != GPU(Success)) {
        printf("no GPU: error %d\n", (int)error);
        return 3;
    }
    printf("device %s\n", properties.name);
    TRY(GPU(SetDevice)(is_known ? number : 0));
    TRY(GPU(Free)(0));

    if (is_known) {
        run_known_work();
    } else if (strcmp(argv[1], "launches") == 0) {
        CHECK(argc == 4);
        run_launches(number, atoll(argv[3]));
    } else {
        bool is_idle = strcmp(argv[1], "idle") == 0;
        grid::relax<4><<<1, 1>>>((is_idle ? 300 : 20) * MILLISECOND);
        TRY(GPU(DeviceSynchronize)());
        is_idle ? compute_on_host(1.2) : copy(100, 8 * MEBIBYTE);
    }
    return 0;
}
