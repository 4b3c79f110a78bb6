#include "sampler/signal/memory.h"

#include <sys/uio.h>

#include "sampler/kernel.h"

static bool fetch_block(struct memory *memory, uintptr_t start)
{
    struct iovec to = {memory->block, MEMORY_BLOCK};
    struct iovec from = {(void *)start, MEMORY_BLOCK};
    /* By thread id: the process id stops working once the first thread has left. */
    bool fetched =
        syscall(SYS_process_vm_readv, thread_id(), &to, 1L, &from, 1L, 0L) == MEMORY_BLOCK;
    memory->block_start = fetched ? start : 1;
    return fetched;
}

bool memory_read_untrusted(struct memory *memory, uintptr_t address, void *out, size_t size)
{
    unsigned char *bytes = out;
    for (size_t i = 0; i < size; i++) {
        uintptr_t offset = (address + i) % MEMORY_BLOCK;
        uintptr_t start = address + i - offset;
        if (start != memory->block_start && !fetch_block(memory, start))
            return false;
        bytes[i] = memory->block[offset];
    }
    return true;
}
