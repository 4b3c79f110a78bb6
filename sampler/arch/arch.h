/* Chooses the processor's files. Each folder beside this one has the same four headers:
 *
 *   machine.h       registers, the eight-byte unwinding rule, and a wrapper's frame
 *   rules.h         making a rule from the unwind tables, and following it
 *   mpi_stub.h      the assembly behind every MPI entry point, and in front of dlsym()
 *   signal_frame.h  moving the kernel's signal frame to another stack, and the assembly in front
 *                   of the functions that save a signal mask
 *
 * and, in sources that are empty for any other processor, what code.h declares. */
#ifndef SAMPLER_ARCH_ARCH_H
#define SAMPLER_ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

/* The registers of the next frame. 0 stands for a register whose value is not known. */
struct unwind_position {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t bp;              /* the frame pointer */
    uintptr_t extra;           /* %rbx on x86-64, the link register on aarch64 */
    bool interrupted;          /* pc is where the thread stopped, not a return address */
    const mcontext_t *context; /* every register of the first frame, if there is one */
};

/* The text for __asm__() that defines a function, which the sampler does not export. */
#define ASSEMBLY_FUNCTION(name, body) ".hidden " name "\n" EXPORTED_ASSEMBLY_FUNCTION(name, body)

#define EXPORTED_ASSEMBLY_FUNCTION(name, body)                                                     \
    ".pushsection .text\n .p2align 4\n .globl " name "\n .type " name ", @function\n" name         \
    ":\n .cfi_startproc\n" body ".cfi_endproc\n .size " name ", .-" name "\n .popsection\n"

#if defined(__x86_64__)
#include "sampler/arch/x86_64/machine.h"
#define ARCH_RULES "sampler/arch/x86_64/rules.h"
#define ARCH_MPI_STUB "sampler/arch/x86_64/mpi_stub.h"
#define ARCH_SIGNAL_FRAME "sampler/arch/x86_64/signal_frame.h"
#elif defined(__aarch64__) && !defined(__AARCH64EB__)
#include "sampler/arch/aarch64/machine.h"
#define ARCH_RULES "sampler/arch/aarch64/rules.h"
#define ARCH_MPI_STUB "sampler/arch/aarch64/mpi_stub.h"
#define ARCH_SIGNAL_FRAME "sampler/arch/aarch64/signal_frame.h"
#else
#error "the sampler supports only x86-64 and little-endian aarch64"
#endif

#endif
