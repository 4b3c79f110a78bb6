/* Only for signal_entry.c and saved_masks.c in sampler/wrap/signals. */
#ifndef SAMPLER_ARCH_AARCH64_SIGNAL_FRAME_H
#define SAMPLER_ARCH_AARCH64_SIGNAL_FRAME_H

#include <signal.h>

enum {
    SIGNAL_FRAME_ALIGNMENT = 16
};

/* Where the stack pointer is when the kernel enters a handler. */
static inline uintptr_t signal_frame_start(const siginfo_t *info, const ucontext_t *context)
{
    (void)context;
    return (uintptr_t)info;
}

/* The result of the system call that the signal cut short, if it did. */
static inline long signal_frame_result(const ucontext_t *context)
{
    return (long)context->uc_mcontext.regs[0];
}

/* Corrects the pointers into a frame that has been copied `shift` bytes further. The only one is in
 * the record that leads to registers that did not fit, such as long SVE vectors. */
static inline void signal_frame_relocate(ucontext_t *copy, intptr_t shift)
{
    for (struct _aarch64_ctx *record = (struct _aarch64_ctx *)copy->uc_mcontext.__reserved;
         record->magic; record = (struct _aarch64_ctx *)((char *)record + record->size))
        if (record->magic == EXTRA_MAGIC)
            ((struct extra_context *)record)->datap += (uint64_t)shift;
}

/* "hint 34" is the landing pad for branch protection. The kernel points x29 into the frame. */
#define SIGNAL_ENTRY_CODE(prepare)                                                                 \
    "hint 34\n"                                                                                    \
    "mov x3, sp\n"                                                                                 \
    "stp x0, x30, [sp, -32]!\n .cfi_adjust_cfa_offset 32\n .cfi_offset x30, -24\n"                 \
    "stp x1, x2, [sp, 16]\n"                                                                       \
    "bl " prepare "\n"                                                                             \
    "mov x16, x0\n"                                                                                \
    "mov x3, x1\n"                                                                                 \
    "ldp x1, x2, [sp, 16]\n"                                                                       \
    "ldp x0, x30, [sp], 32\n .cfi_adjust_cfa_offset -32\n .cfi_restore x30\n"                      \
    "add x1, x1, x3\n"                                                                             \
    "add x2, x2, x3\n"                                                                             \
    "add x29, x29, x3\n"                                                                           \
    "add sp, sp, x3\n"                                                                             \
    "br x16\n"

/* Calls `prepare` with the first two arguments, then jumps with them to what it returns. */
#define PREPARE_AND_JUMP_CODE(prepare)                                                             \
    "hint 34\n stp x29, x30, [sp, -32]!\n .cfi_def_cfa_offset 32\n"                                \
    ".cfi_offset x29, -32\n .cfi_offset x30, -24\n mov x29, sp\n stp x0, x1, [sp, 16]\n"           \
    "bl " prepare "\n mov x16, x0\n ldp x0, x1, [sp, 16]\n"                                        \
    "ldp x29, x30, [sp], 32\n .cfi_restore x29\n .cfi_restore x30\n .cfi_def_cfa_offset 0\n"       \
    "br x16\n"

#endif
