#include "sampler/signal/unwind.h"

#include <stddef.h>

#include "sampler/signal/cfi.h"

enum {
    CACHE_BITS = 13,
    BLOCK_BYTES = 64,
    WORD = sizeof(uintptr_t),
    PLT_ENTRY_BYTES = 16,
    PLT_AFTER_PUSH = 11
};

/* Shared by all threads without a lock: `check` is key ^ rule, so a torn entry matches no key.
 * A rule that covers a whole aligned block is kept once, for the block. */
static struct cache_entry {
    atomic_uint_least64_t check;
    atomic_uint_least64_t rule;
} cache[1 << CACHE_BITS];

typedef uintptr_t __attribute__((aligned(1), may_alias)) unaligned_word;

union packed_rule {
    struct frame_rule rule;
    uint64_t bits;
};

static inline uint64_t block_key(uintptr_t address)
{
    return ~(address / BLOCK_BYTES);
}

static inline struct cache_entry *cache_entry_for(uint64_t key)
{
    return &cache[key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - CACHE_BITS)];
}

static inline bool cache_get(uint64_t key, uint64_t *bits)
{
    struct cache_entry *entry = cache_entry_for(key);
    *bits = atomic_load_explicit(&entry->rule, memory_order_relaxed);
    return (atomic_load_explicit(&entry->check, memory_order_relaxed) ^ *bits) == key;
}

static void cache_set(struct cache_entry *entry, uint64_t key, uint64_t bits)
{
    atomic_store_explicit(&entry->rule, bits, memory_order_relaxed);
    atomic_store_explicit(&entry->check, key ^ bits, memory_order_relaxed);
}

void unwind_forget_rules(void)
{
    for (size_t i = 0; i < sizeof cache / sizeof *cache; i++)
        cache_set(&cache[i], 0, 0);
}

__attribute__((noinline)) static uint64_t learn_rule(uintptr_t address)
{
    int range = code_map_find(address);
    if (range < 0)
        return (union packed_rule){.rule.kind = RULE_UNKNOWN_CODE}.bits;
    struct cfi_row row;
    cfi_find_row(&code_map.ranges[range], address, &row);
    uint64_t bits = (union packed_rule){.rule = row.rule}.bits;

    uintptr_t block = address - address % BLOCK_BYTES;
    uint64_t key =
        row.start <= block && row.end >= block + BLOCK_BYTES ? block_key(address) : address;
    cache_set(cache_entry_for(key), key, bits);
    return bits;
}

static inline struct frame_rule rule_for(uintptr_t address)
{
    uint64_t bits;
    if (!cache_get(block_key(address), &bits) && !cache_get(address, &bits))
        bits = learn_rule(address);
    return (union packed_rule){.bits = bits}.rule;
}

static inline uintptr_t register_value(const struct unwind_position *position, unsigned number)
{
    static const uint8_t context_index[DWARF_RETURN] = {
        REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI, REG_RBP, REG_RSP,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    if (number == DWARF_SP)
        return position->sp;
    if (number == DWARF_BP)
        return position->bp;
    if (number == DWARF_BX)
        return position->bx;
    return position->context && number < DWARF_RETURN
               ? (uintptr_t)position->context->gregs[context_index[number]]
               : 0;
}

__attribute__((noinline)) static uintptr_t untrusted_word(struct memory *memory, uintptr_t address)
{
    uintptr_t word;
    return memory_read_word(memory, address, &word) ? word : 0;
}

static inline uintptr_t word_or_zero(struct memory *memory, uintptr_t address)
{
    return address && memory_is_trusted(memory, address, WORD) ? *(const unaligned_word *)address
                                                               : untrusted_word(memory, address);
}

static inline uintptr_t caller_value(struct memory *memory, int8_t saved, uintptr_t value,
                                     uintptr_t cfa, uintptr_t bp)
{
    if (saved == SAVED_UNCHANGED)
        return value;
    if (saved == SAVED_LOST)
        return 0;
    return word_or_zero(memory, saved == SAVED_AT_BP ? bp : cfa + (uintptr_t)(saved * WORD));
}

static inline bool step(struct unwind_position *position, struct frame_rule rule,
                        struct memory *memory)
{
    uintptr_t base = register_value(position, rule.cfa_register);
    uintptr_t cfa = base + (uintptr_t)rule.cfa_offset;
    if (rule.kind == RULE_INDIRECT)
        cfa = word_or_zero(memory, cfa);
    else if (rule.kind == RULE_PLT && position->pc % PLT_ENTRY_BYTES >= PLT_AFTER_PUSH)
        cfa += WORD;
    if (!base || cfa <= position->sp)
        return false;
    uintptr_t bp = position->bp;
    *position = (struct unwind_position){
        .pc = word_or_zero(memory, cfa - WORD),
        .sp = cfa,
        .bp = caller_value(memory, rule.saved_bp, bp, cfa, bp),
        .bx = caller_value(memory, rule.saved_bx, position->bx, cfa, bp),
    };
    return true;
}

static inline void step_over_signal(struct unwind_position *position, struct memory *memory)
{
    uintptr_t registers = position->sp + offsetof(ucontext_t, uc_mcontext.gregs);
    *position = (struct unwind_position){
        .pc = word_or_zero(memory, registers + REG_RIP * sizeof(greg_t)),
        .sp = word_or_zero(memory, registers + REG_RSP * sizeof(greg_t)),
        .bp = word_or_zero(memory, registers + REG_RBP * sizeof(greg_t)),
        .bx = word_or_zero(memory, registers + REG_RBX * sizeof(greg_t)),
        .interrupted = true,
    };
}

static inline enum unwind_result walk(struct unwind_position *position, struct memory *memory,
                                      uintptr_t *frames, unsigned *depth)
{
    while (position->pc > 1 && *depth < STACK_MAX_DEPTH) {
        uintptr_t address = position->pc - !position->interrupted;
        /* Readers take one off every outer frame, so one below a signal gets one added. */
        frames[*depth] = *depth > 0 ? address + 1 : position->pc;
        ++*depth;

        struct frame_rule rule = rule_for(address);
        if (rule.kind == RULE_UNKNOWN_CODE)
            return UNWIND_UNKNOWN_CODE;
        if (rule.kind == RULE_OUTERMOST)
            return UNWIND_COMPLETE;
        if (rule.kind == RULE_NONE)
            return UNWIND_TRUNCATED;
        if (rule.kind == RULE_SIGNAL)
            step_over_signal(position, memory);
        else if (!step(position, rule, memory))
            return rule.cfa_register == DWARF_BP && rule.kind == RULE_OFFSET && !position->bp
                       ? UNWIND_NEEDS_BP
                       : UNWIND_TRUNCATED;
    }
    return UNWIND_TRUNCATED;
}

enum unwind_result unwind(struct unwind_position *position, struct memory *memory,
                          struct stack *stack)
{
    /* Copies, so that the compiler keeps them in registers. */
    struct unwind_position walking = *position;
    unsigned depth = stack->depth;
    enum unwind_result result = walk(&walking, memory, stack->frames, &depth);
    *position = walking;
    stack->depth = depth;
    return result;
}
