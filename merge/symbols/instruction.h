/* Reading the machine code around a sampled address. */
#ifndef MERGE_SYMBOLS_INSTRUCTION_H
#define MERGE_SYMBOLS_INSTRUCTION_H

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>

/* x86 can only be decoded forwards, so a walk goes on from where it last stopped. Start it as
 * zeros, and give it the addresses of one binary in rising order. */
struct instruction_walk {
    uint64_t function;
    uint64_t address;
    bool fell_through;
};

/* Whether the instruction before `address` runs just before it. It does not at the first byte of
 * `function`, nor after a jump, a return or padding. Code that cannot be read (`elf` may be NULL)
 * is taken to fall through, as nearly all does. */
bool instruction_falls_into(struct instruction_walk *walk, Elf *elf, uint64_t function,
                            uint64_t address);

#endif
