/* Heat spreading through a plate, on an NVIDIA GPU. It has a fault for the profile to find: the
 * whole plate is copied to the host after every step, only to see how hot its middle is.
 *
 *   nvcc -O2 -g -o heat heat.cu
 *   map --profile --no-mpi --report=txt ./heat        the report advises on the transfers
 *   map --profile --no-mpi --report=txt ./heat 500    copies once in 500 steps
 */
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

constexpr int side = 2048;
constexpr int steps = 2000;
constexpr size_t plate_bytes = sizeof(float) * side * side;

static void check(cudaError_t error)
{
    if (error != cudaSuccess) {
        std::fprintf(stderr, "heat: %s\n", cudaGetErrorString(error));
        std::exit(EXIT_FAILURE);
    }
}

__global__ void diffuse(const float *plate, float *next)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    int at = y * side + x;
    bool is_edge = x == 0 || y == 0 || x == side - 1 || y == side - 1;
    next[at] = is_edge ? plate[at]
                       : (plate[at - 1] + plate[at + 1] + plate[at - side] + plate[at + side]) / 4;
}

int main(int argc, char **argv)
{
    int steps_per_copy = argc > 1 ? std::atoi(argv[1]) : 1;
    if (steps_per_copy < 1) {
        std::fprintf(stderr, "usage: heat [STEPS-PER-COPY]\n");
        return 2;
    }
    std::vector<float> host(side * side);
    for (int y = side / 2 - 8; y < side / 2 + 8; y++)
        for (int x = 0; x < side; x++)
            host[y * side + x] = 100;

    float *plate;
    float *next;
    check(cudaMalloc(&plate, plate_bytes));
    check(cudaMalloc(&next, plate_bytes));
    check(cudaMemcpy(plate, host.data(), plate_bytes, cudaMemcpyHostToDevice));
    for (int step = 1; step <= steps; step++) {
        diffuse<<<dim3(side / 32, side / 8), dim3(32, 8)>>>(plate, next);
        std::swap(plate, next);
        if (step % steps_per_copy == 0 || step == steps)
            check(cudaMemcpy(host.data(), plate, plate_bytes, cudaMemcpyDeviceToHost));
    }
    check(cudaGetLastError());
    std::printf("The middle is at %.2f degrees.\n", host[side / 2 * side + side / 2]);
    return EXIT_SUCCESS;
}
