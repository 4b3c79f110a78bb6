/* Only for sampler/mpi/entry_points.c. */
#ifndef SAMPLER_ARCH_X86_64_MPI_STUB_H
#define SAMPLER_ARCH_X86_64_MPI_STUB_H

#define MPI_JUMP_TO_STUB(entry) "endbr64\n lea " entry "(%rip), %r11\n jmp enter_mpi\n"

#define MPI_STUB                                                                                   \
    "push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n"                                 \
    "mov %rsp, %rbp\n .cfi_def_cfa_register %rbp\n"                                                \
    "push %r9\n push %r8\n push %rcx\n push %rdx\n push %rsi\n push %rdi\n"                        \
    "mov %r11, %rdi\n mov %rsp, %rsi\n mov %rbp, %rdx\n"                                           \
    "call mpi_dispatch\n"                                                                          \
    "leave\n .cfi_def_cfa %rsp, 8\n ret\n"

#endif
