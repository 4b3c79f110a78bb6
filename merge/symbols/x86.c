/* Decodes x86-64 with Zydis. */
#include "common/text.h"
#include "merge/symbols/routine.h"

#define RSP REGISTER_BIT(4)
#define RBP REGISTER_BIT(5)
#define RDI REGISTER_BIT(7)
#define R12_TO_R15 UINT64_C(0xf000)

#ifdef HAVE_ZYDIS

#include <Zydis/Zydis.h>
#include <string.h>

#include "merge/memory.h"

/* How the names begin, without AVX's "v", of vector instructions that only arrange values. Scalar
 * code uses them too, as andpd for fabs(). */
static const char *const arranging_names[] = {
    "mov",    "lddqu",   "maskmov",  "pmaskmov",  "pmov",   "broadcast", "pbroadcast", "shuf",
    "pshuf",  "unpck",   "punpck",   "perm",      "insert", "pinsr",     "extract",    "pextr",
    "blend",  "pblend",  "align",    "palignr",   "andp",   "andnp",     "orp",        "xorp",
    "expand", "pexpand", "compress", "pcompress", "zero"};

static uint64_t register_bit(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    ZydisRegisterClass class = ZydisRegisterGetClass(whole);
    if (class != ZYDIS_REGCLASS_GPR64 && class != ZYDIS_REGCLASS_ZMM)
        return 0;
    return UINT64_C(1) << (ZydisRegisterGetId(whole) +
                           (class == ZYDIS_REGCLASS_ZMM ? FIRST_VECTOR_REGISTER : 0));
}

static unsigned vector_bits(ZydisRegister name)
{
    switch (ZydisRegisterGetClass(name)) {
    case ZYDIS_REGCLASS_MMX:
    case ZYDIS_REGCLASS_XMM:
        return 128;
    case ZYDIS_REGCLASS_YMM:
        return 256;
    case ZYDIS_REGCLASS_ZMM:
        return 512;
    default:
        return 0;
    }
}

static void read_memory_operand(struct instruction *out, const ZydisDecodedInstruction *decoded,
                                const ZydisDecodedOperand *operand)
{
    uint64_t base = register_bit(operand->mem.base);
    uint64_t index = register_bit(operand->mem.index);
    if (operand->mem.type == ZYDIS_MEMOP_TYPE_AGEN) {
        out->reads |= base | index;
        if (operand->mem.base == ZYDIS_REGISTER_RIP)
            out->constant = out->address + out->length + (uint64_t)operand->mem.disp.value;
        return;
    }
    /* One number that AVX-512 spreads over a vector is a coefficient, not a stream of data. */
    bool is_coefficient = decoded->avx.broadcast.mode != ZYDIS_BROADCAST_MODE_INVALID &&
                          !decoded->avx.broadcast.is_static;
    if (!(base | index) || is_coefficient)
        return;
    out->base = base;
    out->index = index;
    out->loads |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0;
    out->stores |= (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0;
    out->is_interruptible |= operand->mem.type == ZYDIS_MEMOP_TYPE_VSIB;
}

/* Returns the bits of its widest vector register. */
static unsigned read_operands(struct instruction *out, const ZydisDecodedInstruction *decoded,
                              const ZydisDecodedOperand *operands)
{
    unsigned bits = 0;
    for (const ZydisDecodedOperand *operand = operands; operand < operands + decoded->operand_count;
         operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ)
                out->reads |= register_bit(operand->reg.value);
            if (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
                out->writes |= register_bit(operand->reg.value);
            if (vector_bits(operand->reg.value) > bits)
                bits = vector_bits(operand->reg.value);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            read_memory_operand(out, decoded, operand);
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE && operand->imm.is_relative) {
            out->constant = out->address + out->length + operand->imm.value.u;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                   decoded->mnemonic == ZYDIS_MNEMONIC_MOV) {
            out->constant = operand->imm.value.u;
        }
    return bits;
}

static bool ends_with(const char *name, const char *end)
{
    return strlen(name) >= strlen(end) && strcmp(name + strlen(name) - strlen(end), end) == 0;
}

/* Names end in their format: "sd" is one double, "ps" packed floats. Conversions have two. */
static bool has_format(const char *name, char packing)
{
    for (const char *precision = "sdh"; *precision; precision++)
        if (ends_with(name, (char[]){packing, *precision, '\0'}) ||
            (text_starts_with(name, "cvt") &&
             strstr(name, (char[]){packing, *precision, '2', '\0'})))
            return true;
    return false;
}

static void classify_vector(struct instruction *out, const char *name, unsigned bits)
{
    name += name[0] == 'v';
    bool is_integer = name[0] == 'p' && !text_starts_with(name, "perm");
    bool is_float = !is_integer && has_format(name, 'p');
    if (!is_integer && !is_float && has_format(name, 's') && bits == 128)
        out->kind = INSTRUCTION_SCALAR_FLOAT;
    else
        out->kind =
            (is_float ? INSTRUCTION_VECTOR_FLOAT_128 : INSTRUCTION_VECTOR_INTEGER_128) + bits / 256;
    for (size_t i = 0; i < COUNT_OF(arranging_names); i++)
        if (text_starts_with(name, arranging_names[i]))
            out->role = ROLE_MOVE;
}

static enum instruction_role integer_role(const ZydisDecodedInstruction *decoded,
                                          const ZydisDecodedOperand *operands)
{
    switch (decoded->mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_SUB:
        return operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? ROLE_COUNTING : ROLE_ARITHMETIC;
    case ZYDIS_MNEMONIC_INC:
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_LEA:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_TEST:
        return ROLE_COUNTING;
    case ZYDIS_MNEMONIC_LEAVE:
    case ZYDIS_MNEMONIC_ENDBR64:
        return ROLE_MOVE;
    default:
        break;
    }
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_DATAXFER:
    case ZYDIS_CATEGORY_CONVERT:
    case ZYDIS_CATEGORY_PUSH:
    case ZYDIS_CATEGORY_POP:
    case ZYDIS_CATEGORY_NOP:
    case ZYDIS_CATEGORY_WIDENOP:
    case ZYDIS_CATEGORY_KMASK:
        return ROLE_MOVE;
    default:
        /* What touches no register is no arithmetic: pause, fences and the like. */
        return decoded->operand_count > 0 ? ROLE_ARITHMETIC : ROLE_FIXED;
    }
}

/* Returns false for all that handles values. */
static bool classify_control(struct instruction *out, const ZydisDecodedInstruction *decoded)
{
    out->role = ROLE_FIXED;
    out->kind = INSTRUCTION_MEMORY;
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_UNCOND_BR:
    case ZYDIS_CATEGORY_RET:
    case ZYDIS_CATEGORY_COND_BR:
    case ZYDIS_CATEGORY_CALL:
        out->role = decoded->meta.category == ZYDIS_CATEGORY_CALL ? ROLE_CALL : ROLE_JUMP;
        out->kind = INSTRUCTION_BRANCH;
        out->returns = decoded->meta.category == ZYDIS_CATEGORY_RET;
        out->falls_through =
            out->role == ROLE_CALL || decoded->meta.category == ZYDIS_CATEGORY_COND_BR;
        return true;
    case ZYDIS_CATEGORY_SYSCALL:
        out->kind = INSTRUCTION_SYSTEM_CALL;
        return true;
    case ZYDIS_CATEGORY_STRINGOP:
        out->is_interruptible = true;
        return true;
    case ZYDIS_CATEGORY_PREFETCH:
    case ZYDIS_CATEGORY_PREFETCHWT1:
        return true;
    case ZYDIS_CATEGORY_SYSTEM:
    case ZYDIS_CATEGORY_INTERRUPT:
    case ZYDIS_CATEGORY_XSAVE:
    case ZYDIS_CATEGORY_XSAVEOPT:
    case ZYDIS_CATEGORY_AMX_TILE:
        out->kind = INSTRUCTION_OTHER;
        return true;
    default:
        return out->is_interruptible || (decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK);
    }
}

static bool takes_small_step(const ZydisDecodedInstruction *decoded,
                             const ZydisDecodedOperand *operands)
{
    if (decoded->mnemonic == ZYDIS_MNEMONIC_ADD || decoded->mnemonic == ZYDIS_MNEMONIC_SUB)
        return operands[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
               operands[1].imm.value.s >= -SMALL_STEP && operands[1].imm.value.s <= SMALL_STEP;
    return decoded->mnemonic == ZYDIS_MNEMONIC_INC || decoded->mnemonic == ZYDIS_MNEMONIC_DEC;
}

static void classify_values(struct instruction *out, const ZydisDecodedInstruction *decoded,
                            const ZydisDecodedOperand *operands, unsigned bits)
{
    const char *name = ZydisMnemonicGetString(decoded->mnemonic);
    out->role = ROLE_ARITHMETIC;
    if (bits || text_starts_with(name, "vzero")) {
        classify_vector(out, name, bits);
    } else if (decoded->meta.isa_ext == ZYDIS_ISA_EXT_X87) {
        out->kind = INSTRUCTION_SCALAR_FLOAT;
        if (text_starts_with(name, "fld") || text_starts_with(name, "fst") || !strcmp(name, "fxch"))
            out->role = ROLE_MOVE;
    } else {
        out->role = integer_role(decoded, operands);
        out->takes_small_step = takes_small_step(decoded, operands);
        out->kind = out->role == ROLE_FIXED ? INSTRUCTION_OTHER : INSTRUCTION_SCALAR_INTEGER;
    }
    bool sets_zero =
        strstr(name, "xor") && !out->loads && decoded->operand_count_visible >= 2 &&
        __builtin_popcountll(out->reads) == 1 &&
        operands[decoded->operand_count_visible - 1].type == ZYDIS_OPERAND_TYPE_REGISTER;
    if (sets_zero) {
        out->role = ROLE_MOVE;
        out->reads = 0;
    }
    bool is_fused = text_starts_with(name, "vfm") || text_starts_with(name, "vfnm");
    out->operations =
        strstr(name, "div") || strstr(name, "sqrt") ? DIVISION_OPERATIONS : 1 + is_fused;
}

static bool decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct known_addresses *known, struct instruction *out)
{
    (void)known;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (!ZYAN_SUCCESS(ZydisDecoderDecodeFull(&decoder, bytes, size, &decoded, operands)))
        return false;
    *out =
        (struct instruction){.address = address, .length = decoded.length, .falls_through = true};
    bool is_padding =
        decoded.mnemonic == ZYDIS_MNEMONIC_NOP || decoded.mnemonic == ZYDIS_MNEMONIC_INT3 ||
        decoded.mnemonic == ZYDIS_MNEMONIC_UD2 || decoded.mnemonic == ZYDIS_MNEMONIC_HLT;
    if (is_padding) {
        out->role = ROLE_MOVE;
        out->kind = INSTRUCTION_OTHER;
        out->falls_through = false;
        return true;
    }
    unsigned bits = read_operands(out, &decoded, operands);
    if (!classify_control(out, &decoded))
        classify_values(out, &decoded, operands, bits);
    return true;
}

#else

static bool decode(const uint8_t *bytes, size_t size, uint64_t address,
                   struct known_addresses *known, struct instruction *out)
{
    (void)bytes, (void)size, (void)address, (void)known, (void)out;
    return false;
}

#endif

static enum optimisation optimisation(const struct routine *routine)
{
    if (!routine->has_frame_pointer)
        return OPTIMISATION_ON;
    struct stack_use use = {0};
    for (size_t i = 0; i < routine->code.count; i++) {
        const struct instruction *instruction = &routine->code.items[i];
        routine_note_stack_use(&use, instruction, instruction->base == RBP && !instruction->index);
    }
    return routine_lives_on_stack(&use, R12_TO_R15) ? OPTIMISATION_OFF : OPTIMISATION_UNKNOWN;
}

const struct instruction_set x86_instructions = {
    .decode = decode,
    .optimisation = optimisation,
    .stack_pointer = RSP,
    .frame_pointer = RBP,
    .first_argument = RDI,
    .prologue_instructions = 8,
};
