/* The machine code of one function, and what it tells about a sample. x86 can only be decoded
 * forwards, so a function is read whole from its first byte. */
#ifndef MERGE_SYMBOLS_ROUTINE_H
#define MERGE_SYMBOLS_ROUTINE_H

#include <libelf.h>

#include "merge/memory.h"
#include "merge/optimisation.h"
#include "merge/symbols/spans.h"
#include "merge/symbols/x86.h"

/* Instructions, by their positions, from a backward jump's target to the jump. */
struct loop {
    uint32_t first;
    uint32_t last;
};

/* All zeros is empty. */
struct routine {
    uint64_t low;
    uint64_t high;
    ARRAY(struct x86_instruction) code; /* up to the first bytes that are no instruction */
    ARRAY(struct loop) loops;
    bool has_frame_pointer;
};

void routine_decode(struct routine *routine, const uint8_t *bytes, size_t size, uint64_t address);

/* Makes it the function around `address`, unless it is that already. `symbol` gives its bounds; if
 * that is NULL the unwind tables do, which stripped files have too. Code that cannot be read (`elf`
 * may be NULL) leaves it empty. */
void routine_load(struct routine *routine, Elf *elf, const struct span *symbol, uint64_t address);

void routine_free(struct routine *routine);

/* The position of the instruction that begins at `address`, or NO_INDEX. */
uint32_t routine_position(const struct routine *routine, uint64_t address);

/* Whether the instruction before `address` is the one that held up a sample there. It is not at the
 * start of a function or a loop, after a jump, a return or padding, or if the sample interrupted an
 * instruction. In code that could not be read it is taken to be, as nearly always. */
bool routine_blames_previous(const struct routine *routine, uint64_t address);

/* What the time of a sample at `address` went into. docs/instructions.md gives the rule. */
enum instruction_kind routine_kind_at(const struct routine *routine, uint64_t address);

/* Compilers that do not optimise keep a frame pointer, and every variable on the stack. */
enum optimisation routine_optimisation(const struct routine *routine);

/* The constant first argument of the call that returns to `address`, or 0. */
uint64_t routine_first_argument(const struct routine *routine, uint64_t address);

/* Whether it reads or writes a local variable, a spilled register or an argument. */
static inline bool routine_uses_stack(const struct routine *routine,
                                      const struct x86_instruction *instruction)
{
    return !instruction->index && (instruction->base == X86_RSP ||
                                   (instruction->base == X86_RBP && routine->has_frame_pointer));
}

#endif
