#ifdef __x86_64__

#include "sampler/arch/code.h"

#include "sampler/signal/code_map.h"

#define END_BRANCH "\xf3\x0f\x1e\xfa"

static bool skip(const unsigned char **at, const char *bytes)
{
    size_t length = strlen(bytes);
    if (memcmp(*at, bytes, length) != 0)
        return false;
    *at += length;
    return true;
}

uintptr_t code_fixed_frame_bytes(struct memory *code, uintptr_t function)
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

bool code_can_return_to(struct memory *code, uintptr_t address, uintptr_t function)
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

bool code_calls_through_register(struct memory *code, uintptr_t address)
{
    unsigned char bytes[2];
    return memory_read(code, address - 1, bytes, sizeof bytes) && bytes[0] == 0xff &&
           (bytes[1] & 0xf8) == 0xd0;
}

/* A return address is always on the stack here, so none is ever missing. */
bool code_find_caller(struct unwind_position *position, struct memory *memory, uintptr_t routine,
                      struct stack *stack)
{
    (void)position, (void)memory, (void)routine, (void)stack;
    return false;
}

#endif
