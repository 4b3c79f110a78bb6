/* Where the rest of the sampler meets the GPU back ends. Until a program starts CUDA or HIP, no
 * module is loaded and none of these does more than a test. */
#ifndef SAMPLER_GPU_GPU_H
#define SAMPLER_GPU_GPU_H

#include <stdbool.h>
#include <stdint.h>

/* Once sampling has begun: has the CUDA driver load our module, should it ever start. */
void gpu_offer_backends(void);

/* Before a thread is created: whether it is a GPU runtime's own, or ours. The HIP runtime's first
 * thread is how we learn that it is starting. */
bool gpu_claims_thread(void *routine);

/* For the watcher. */
void gpu_note_object(const char *path, int code_range);
void gpu_read_meters(uint64_t *values);
void gpu_round(void);

#endif
