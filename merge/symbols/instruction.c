#include "merge/symbols/instruction.h"

#ifdef HAVE_ZYDIS

#include <Zydis/Zydis.h>
#include <gelf.h>

/* The bytes from `address` to the end of its segment, or NULL. */
static const char *x86_code_at(Elf *elf, uint64_t address, size_t *size)
{
    GElf_Ehdr header;
    size_t file_size;
    const char *file = elf ? elf_rawfile(elf, &file_size) : NULL;
    if (!file || !gelf_getehdr(elf, &header) || header.e_machine != EM_X86_64)
        return NULL;
    GElf_Phdr segment;
    for (int i = 0; i < header.e_phnum && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t within = address - segment.p_vaddr;
        if (segment.p_type == PT_LOAD && within < segment.p_filesz &&
            segment.p_offset <= file_size && segment.p_filesz <= file_size - segment.p_offset) {
            *size = segment.p_filesz - within;
            return file + segment.p_offset + within;
        }
    }
    return NULL;
}

static bool falls_through(const ZydisDecodedInstruction *instruction)
{
    switch (instruction->mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
    case ZYDIS_MNEMONIC_RET:
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_UD2:
    case ZYDIS_MNEMONIC_HLT:
        return false;
    default:
        return true;
    }
}

static bool walk_to(struct instruction_walk *walk, Elf *elf, uint64_t address)
{
    size_t size = 0;
    const char *code = x86_code_at(elf, walk->address, &size);
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
    ZydisDecodedInstruction instruction;
    while (code && walk->address < address &&
           ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code, size, &instruction))) {
        walk->fell_through = falls_through(&instruction);
        walk->address += instruction.length;
        code += instruction.length;
        size -= instruction.length;
    }
    return walk->address == address;
}

#else

static bool walk_to(struct instruction_walk *walk, Elf *elf, uint64_t address)
{
    (void)elf;
    return walk->address == address;
}

#endif

bool instruction_falls_into(struct instruction_walk *walk, Elf *elf, uint64_t function,
                            uint64_t address)
{
    if (walk->function != function || walk->address > address)
        *walk = (struct instruction_walk){function, function, false};
    return !walk_to(walk, elf, address) || walk->fell_through;
}
