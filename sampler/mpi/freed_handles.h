/* A program may free a datatype or a communicator while another thread's call still uses it. We ask
 * MPI about a call's handles after the call, and a question about a freed one would end the job. */
#ifndef SAMPLER_MPI_FREED_HANDLES_H
#define SAMPLER_MPI_FREED_HANDLES_H

#include "sampler/mpi/abi.h"

extern _Atomic uint64_t freed_handle_count;
extern THREAD_LOCAL uint64_t freed_handles_before_call;

/* Call this before the real call whose handles will be held. */
static inline void freed_handles_begin_call(void)
{
    freed_handles_before_call = LOAD(freed_handle_count);
}

/* Call this before a C handle is freed. It waits until no thread holds it. */
void freed_handles_add(word handle);

/* Keeps other threads from freeing a C handle until handle_release(). Returns false, and holds
 * nothing, if it may have been freed since the calling thread's MPI call began. */
bool handle_hold(word handle);
void handle_release(word handle);

#endif
