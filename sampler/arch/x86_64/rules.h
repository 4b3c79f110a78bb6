/* Making and following a rule on x86-64. Signal-safe. */
#ifndef SAMPLER_ARCH_X86_64_RULES_H
#define SAMPLER_ARCH_X86_64_RULES_H

#include "sampler/signal/cfi.h"
#include "sampler/signal/unwind.h"

/* Where the caller's value of a register is: words from the CFA, or one of these. */
enum {
    SAVED_UNCHANGED = 0,
    SAVED_AT_BP = 126,
    SAVED_LOST = 127
};

enum {
    PLT_ENTRY_BYTES = 16,
    PLT_AFTER_PUSH = 11
};

/* The value of a register that is the same throughout the process; 0 for any other. */
static inline int64_t register_constant(uint64_t number)
{
    (void)number;
    return 0;
}

static inline int8_t saved_from(struct location location)
{
    if (location.base == BASE_UNCHANGED)
        return SAVED_UNCHANGED;
    if (location.base == DWARF_BP && location.offset == 0)
        return SAVED_AT_BP;
    bool fits = location.base == BASE_CFA && location.offset < 0 &&
                location.offset / WORD >= INT8_MIN && location.offset % WORD == 0;
    return (int8_t)(fits ? location.offset / WORD : SAVED_LOST);
}

static inline struct frame_rule rule_from(const struct frame_layout *layout)
{
    if (saved_from(layout->return_address) != -1)
        return (struct frame_rule){.kind = RULE_NONE};
    return (struct frame_rule){.cfa_offset = (int32_t)layout->cfa.offset,
                               .kind = layout->kind,
                               .cfa_register = (uint8_t)layout->cfa.base,
                               .saved_bp = saved_from(layout->bp),
                               .saved_bx = saved_from(layout->extra)};
}

/* Every stub that linkers and the kernel make has tables here, so nothing need be guessed. */
static inline struct frame_rule rule_without_tables(const struct code_range *range,
                                                    uintptr_t address)
{
    (void)address;
    return (struct frame_rule){.kind = range ? RULE_NONE : RULE_UNKNOWN_CODE};
}

static inline uintptr_t register_value(const struct unwind_position *position, unsigned number)
{
    static const uint8_t context_index[DWARF_GENERAL_REGISTERS] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    if (number == DWARF_SP)
        return position->sp;
    if (number == DWARF_BP)
        return position->bp;
    if (number == DWARF_EXTRA)
        return position->extra;
    return position->context && number < DWARF_GENERAL_REGISTERS
               ? (uintptr_t)position->context->gregs[context_index[number]]
               : 0;
}

static inline uintptr_t caller_value(struct memory *memory, int8_t saved, uintptr_t value,
                                     uintptr_t cfa, uintptr_t bp)
{
    if (saved == SAVED_UNCHANGED)
        return value;
    if (saved == SAVED_LOST)
        return 0;
    return memory_word_or_zero(memory, saved == SAVED_AT_BP ? bp : cfa + (uintptr_t)(saved * WORD));
}

static inline bool step(struct unwind_position *position, struct frame_rule rule,
                        struct memory *memory)
{
    uintptr_t base = register_value(position, rule.cfa_register);
    uintptr_t cfa = base + (uintptr_t)rule.cfa_offset;
    if (rule.kind == RULE_INDIRECT)
        cfa = memory_word_or_zero(memory, cfa);
    else if (rule.kind == RULE_PLT && position->pc % PLT_ENTRY_BYTES >= PLT_AFTER_PUSH)
        cfa += WORD;
    if (!base || cfa <= position->sp)
        return false;
    uintptr_t bp = position->bp;
    *position = (struct unwind_position){
        .pc = memory_word_or_zero(memory, cfa - WORD),
        .sp = cfa,
        .bp = caller_value(memory, rule.saved_bp, bp, cfa, bp),
        .extra = caller_value(memory, rule.saved_bx, position->extra, cfa, bp),
    };
    return true;
}

static inline bool step_lacks_return(const struct unwind_position *position, struct frame_rule rule)
{
    (void)position, (void)rule;
    return false;
}

static inline void step_over_signal(struct unwind_position *position, struct memory *memory)
{
    uintptr_t registers = position->sp + offsetof(ucontext_t, uc_mcontext.gregs);
    *position = (struct unwind_position){
        .pc = memory_word_or_zero(memory, registers + REG_RIP * sizeof(greg_t)),
        .sp = memory_word_or_zero(memory, registers + REG_RSP * sizeof(greg_t)),
        .bp = memory_word_or_zero(memory, registers + REG_RBP * sizeof(greg_t)),
        .extra = memory_word_or_zero(memory, registers + REG_RBX * sizeof(greg_t)),
        .interrupted = true,
    };
}

#endif
