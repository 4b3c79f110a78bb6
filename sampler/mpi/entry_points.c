/* The exported names of each call in calls.def: C, large-count C, mpif.h and `use mpi`, and the
 * forms of mpi_f08. There are hundreds, so each is only a jump to one shared stub, which hands
 * the arguments and its frame to mpi_dispatch(). For x86-64. */
#include "sampler/mpi/dispatch.h"

#define FUNCTION(name, body)                                                                       \
    ".pushsection .text\n .p2align 4\n .type " name ", @function\n" name                           \
    ":\n .cfi_startproc\n" body ".cfi_endproc\n .size " name ", .-" name "\n .popsection\n"

/* The entry point comes in %r11. */
__asm__(FUNCTION("enter_mpi",
                 "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"
                 "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"
                 "push %r9\n push %r8\n push %rcx\n push %rdx\n push %rsi\n push %rdi\n"
                 "mov %r11, %rdi\n mov %rsp, %rsi\n mov %rbp, %rdx\n"
                 "call mpi_dispatch\n"
                 "leave\n .cfi_def_cfa %rsp, 8\n ret\n"));

#define ENTRY_POINT(symbol, call, counts, binding)                                                 \
    __attribute__((used)) struct entry_point entry_##symbol = {#symbol, call, counts, binding,     \
                                                               NULL};                              \
    __asm__(".globl " #symbol "\n" FUNCTION(#symbol, "endbr64\n lea entry_" #symbol                \
                                                     "(%rip), %r11\n jmp enter_mpi\n"));

#define MPI_CALL(name, lower, ...)                                                                 \
    ENTRY_POINT(MPI_##name, CALL_MPI_##name, 0, 0)                                                 \
    ENTRY_POINT(mpi_##lower##_, CALL_MPI_##name, 0, BINDING_FORTRAN)                               \
    ENTRY_POINT(mpi_##lower##_f08_, CALL_MPI_##name, 0, BINDING_FORTRAN)                           \
    ENTRY_POINT(mpi_##lower##_f08ts_, CALL_MPI_##name, 0, BINDING_FORTRAN | BINDING_DESCRIPTOR)
#include "sampler/mpi/calls.def"

#define AT(place) (1 << (place))
#define LARGE(name, counts) ENTRY_POINT(MPI_##name##_c, CALL_MPI_##name, counts, BINDING_LARGE)
#include "sampler/mpi/large_calls.def"
