/* Only for signal_entry.c and saved_masks.c in sampler/wrap/signals. */
#ifndef SAMPLER_ARCH_X86_64_SIGNAL_FRAME_H
#define SAMPLER_ARCH_X86_64_SIGNAL_FRAME_H

#include <signal.h>

enum {
    SIGNAL_FRAME_ALIGNMENT = 64 /* of the saved vector registers */
};

/* Where the stack pointer is when the kernel enters a handler: at the return address. */
static inline uintptr_t signal_frame_start(const siginfo_t *info, const ucontext_t *context)
{
    (void)info;
    return (uintptr_t)context - sizeof(uintptr_t);
}

/* The result of the system call that the signal cut short, if it did. */
static inline long signal_frame_result(const ucontext_t *context)
{
    return (long)context->uc_mcontext.gregs[REG_RAX];
}

/* Corrects the pointers into a frame that has been copied `shift` bytes further. */
static inline void signal_frame_relocate(ucontext_t *copy, intptr_t shift)
{
    if (copy->uc_mcontext.fpregs)
        copy->uc_mcontext.fpregs = (fpregset_t)((char *)copy->uc_mcontext.fpregs + shift);
}

#define SIGNAL_ENTRY_CODE(prepare)                                                                 \
    "endbr64\n"                                                                                    \
    "mov %rsp, %rcx\n"                                                                             \
    "push %rdi\n .cfi_adjust_cfa_offset 8\n"                                                       \
    "push %rsi\n .cfi_adjust_cfa_offset 8\n"                                                       \
    "push %rdx\n .cfi_adjust_cfa_offset 8\n"                                                       \
    "call " prepare "\n"                                                                           \
    "mov %rax, %r11\n"                                                                             \
    "mov %rdx, %rcx\n"                                                                             \
    "pop %rdx\n .cfi_adjust_cfa_offset -8\n"                                                       \
    "pop %rsi\n .cfi_adjust_cfa_offset -8\n"                                                       \
    "pop %rdi\n .cfi_adjust_cfa_offset -8\n"                                                       \
    "add %rcx, %rsi\n"                                                                             \
    "add %rcx, %rdx\n"                                                                             \
    "add %rcx, %rsp\n"                                                                             \
    "xor %eax, %eax\n"                                                                             \
    "jmp *%r11\n"

/* Calls `prepare` with the first two arguments, then jumps with them to what it returns. */
#define PREPARE_AND_JUMP_CODE(prepare)                                                             \
    "endbr64\n"                                                                                    \
    "sub $24, %rsp\n .cfi_def_cfa_offset 32\n mov %rdi, (%rsp)\n mov %rsi, 8(%rsp)\n"              \
    "call " prepare "\n"                                                                           \
    "mov (%rsp), %rdi\n mov 8(%rsp), %rsi\n add $24, %rsp\n .cfi_def_cfa_offset 8\n"               \
    "jmp *%rax\n"

#endif
