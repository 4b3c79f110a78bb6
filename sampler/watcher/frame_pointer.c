#include "sampler/watcher/frame_pointer.h"

#include "sampler/signal/cfi.h"

enum {
    WORD = sizeof(uintptr_t),
    FRAME_ALIGNMENT = 16,
    SEARCH_BYTES = 64 * 1024
};

#define END_BRANCH "\xf3\x0f\x1e\xfa"

static bool skip(const unsigned char **at, const char *bytes)
{
    size_t length = strlen(bytes);
    if (memcmp(*at, bytes, length) != 0)
        return false;
    *at += length;
    return true;
}

/* What the usual prologue puts below the frame pointer. Starting the search above it passes over
 * the old return addresses that lie in uninitialised variables. */
static uintptr_t fixed_frame_bytes(struct memory *code, uintptr_t function)
{
    unsigned char bytes[48];
    const unsigned char *at = bytes;
    if (!memory_read(code, function, bytes, sizeof bytes))
        return 0;
    skip(&at, END_BRANCH);
    if (!skip(&at, "\x55\x48\x89\xe5")) /* push %rbp; mov %rsp, %rbp */
        return 0;
    uintptr_t size = 0;
    for (int pushes = 0; pushes < 8; pushes++, size += WORD) {
        int prefix = at[0] == 0x41;
        if ((at[prefix] & 0xf8) != 0x50)
            break;
        at += prefix + 1;
    }
    uint32_t locals = 0;
    if (skip(&at, "\x48\x83\xec")) /* sub $byte, %rsp */
        locals = at[0];
    else if (skip(&at, "\x48\x81\xec")) /* sub $word, %rsp */
        memcpy(&locals, at, sizeof locals);
    return size + locals;
}

static bool is_plt_stub(struct memory *code, uintptr_t address)
{
    unsigned char bytes[8];
    const unsigned char *at = bytes;
    if (!memory_read(code, address, bytes, sizeof bytes))
        return false;
    skip(&at, END_BRANCH);
    skip(&at, "\xf2");
    return skip(&at, "\xff\x25"); /* jmp *offset(%rip) */
}

/* Whether `address` follows a call that can have led to `function`. */
static bool can_return_to(struct memory *code, uintptr_t address, uintptr_t function)
{
    unsigned char before[7];
    if (code_map_find(address) < 0 ||
        !memory_read(code, address - sizeof before, before, sizeof before))
        return false;
    if (before[2] == 0xe8) {
        int32_t distance;
        memcpy(&distance, before + 3, sizeof distance);
        uintptr_t target = address + (uintptr_t)distance;
        return target == function || is_plt_stub(code, target);
    }
    for (size_t i = 0; i + 1 < sizeof before; i++)
        if (before[i] == 0xff && (before[i + 1] & 0x38) == 0x10) /* an indirect call */
            return true;
    return false;
}

uintptr_t frame_pointer_guess(const struct unwind_position *position, struct memory *stack)
{
    uintptr_t address = position->pc - !position->interrupted;
    int range = code_map_find(address);
    if (range < 0)
        return 0;
    struct cfi_row row;
    cfi_find_row(&code_map.ranges[range], address, &row);
    struct memory code;
    memory_init(&code, 0, 0);

    uintptr_t start = position->sp + fixed_frame_bytes(&code, row.function_start);
    start += -start % FRAME_ALIGNMENT;
    uintptr_t word;
    for (uintptr_t bp = start;
         bp < start + SEARCH_BYTES && memory_read_word(stack, bp + WORD, &word);
         bp += FRAME_ALIGNMENT)
        if (can_return_to(&code, word, row.function_start))
            return bp;
    return 0;
}
