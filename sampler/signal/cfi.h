/* Turns .eh_frame's call frame information for one address into a rule of eight bytes.
 * Signal-safe, bounded, and safe on tables that are wrong or being unmapped. */
#ifndef SAMPLER_SIGNAL_CFI_H
#define SAMPLER_SIGNAL_CFI_H

#include <stdbool.h>
#include <stdint.h>

#include "sampler/signal/code_map.h"

#ifndef __x86_64__
#error "the unwinder supports only x86-64"
#endif

/* DWARF's register numbers. Compilers base frames on only these three, outside prologues. */
enum {
    DWARF_BX = 3,
    DWARF_BP = 6,
    DWARF_SP = 7,
    DWARF_RETURN = 16
};

/* The CFA is the caller's stack pointer. The return address is the word below it. */
enum rule_kind {
    RULE_NONE,        /* no information, or some that we do not follow */
    RULE_OFFSET,      /* CFA = register + offset */
    RULE_INDIRECT,    /* CFA = the word at register + offset: a frame that realigns the stack */
    RULE_PLT,         /* a lazy-binding stub, whose CFA depends on the place within it */
    RULE_SIGNAL,      /* the kernel's signal frame */
    RULE_OUTERMOST,   /* the thread's first frame */
    RULE_UNKNOWN_CODE /* the address is outside the code map */
};

/* Where the caller's value of a register is: words from the CFA, or one of these. */
enum {
    SAVED_UNCHANGED = 0,
    SAVED_AT_BP = 126,
    SAVED_LOST = 127
};

struct frame_rule {
    int32_t cfa_offset;
    uint8_t kind;
    uint8_t cfa_register;
    int8_t saved_bp;
    int8_t saved_bx;
};

struct cfi_row {
    struct frame_rule rule;
    uintptr_t function_start;
    uintptr_t start; /* the rule holds from here */
    uintptr_t end;   /* up to here */
};

/* Always fills `row`. Without information, it is RULE_NONE for `address` alone. */
void cfi_find_row(const struct code_range *range, uintptr_t address, struct cfi_row *row);

#endif
