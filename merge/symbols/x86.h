/* One x86-64 instruction, reduced to what the merge asks about it. */
#ifndef MERGE_SYMBOLS_X86_H
#define MERGE_SYMBOLS_X86_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "merge/instruction_kind.h"

/* Sets of registers have the general ones from bit 0, as they are encoded, then the vector ones. */
#define X86_GENERAL_REGISTERS UINT64_C(0xffff)
#define X86_RSP (UINT64_C(1) << 4)
#define X86_RBP (UINT64_C(1) << 5)
#define X86_RDI (UINT64_C(1) << 7)
#define X86_R12_TO_R15 UINT64_C(0xf000)

enum x86_role {
    X86_ARITHMETIC,
    X86_COUNTING, /* integer work such as loops and addresses need: add a constant, compare, lea */
    X86_MOVE,     /* also shuffles, masks of signs, zeroing and padding */
    X86_JUMP,
    X86_CALL,
    X86_FIXED /* its `kind` holds wherever it stands */
};

struct x86_instruction {
    uint64_t address;
    uint64_t constant; /* a direct jump's target, or the address that it puts in a register; or 0 */
    uint64_t reads;
    uint64_t writes;
    uint64_t base; /* of its memory operand */
    uint64_t index;
    enum x86_role role;
    enum instruction_kind kind; /* of the values that it handles */
    uint8_t length;
    uint8_t operations; /* the work of arithmetic, in additions */
    bool loads;         /* through a register: constants and globals do not count */
    bool stores;
    bool takes_small_step; /* it moves a register by a few cache lines at most */
    bool falls_through;
    bool is_interruptible; /* a sample can land in it, and then has its address */
};

/* False if the bytes are no instruction, and always in a build without Zydis. */
bool x86_decode(const uint8_t *bytes, size_t size, uint64_t address, struct x86_instruction *out);

#endif
