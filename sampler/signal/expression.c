#include "sampler/signal/expression.h"

#include ARCH_RULES

/* From the DWARF standard. */
enum {
    OP_DEREFERENCE = 0x06,
    OP_FIRST_FIXED_CONSTANT = 0x08, /* unsigned, then signed, for 1, 2, 4 and 8 bytes */
    OP_LAST_FIXED_CONSTANT = 0x0f,
    OP_UNSIGNED_CONSTANT = 0x10,
    OP_SIGNED_CONSTANT = 0x11,
    OP_MINUS = 0x1c,
    OP_MULTIPLY = 0x1e,
    OP_PLUS = 0x22,
    OP_PLUS_CONSTANT = 0x23,
    OP_LITERAL = 0x30,       /* plus the number */
    OP_BASE_REGISTER = 0x70, /* plus the register's number */
    OP_ANY_BASE_REGISTER = 0x92,
    OPERANDS_IN_CODE = 32
};

enum {
    MAX_DEPTH = 6
};

static struct location constant(uint64_t value)
{
    return (struct location){BASE_NONE, (int64_t)value};
}

static struct location register_plus(uint64_t number, int64_t offset)
{
    int64_t value = register_constant(number);
    if (value)
        return constant((uint64_t)value + (uint64_t)offset);
    return (struct location){number <= DWARF_PC ? (int)number : BASE_LOST, offset};
}

static struct location read_operand(unsigned code, struct cursor *expression)
{
    if (code - OP_LITERAL < OPERANDS_IN_CODE)
        return constant(code - OP_LITERAL);
    if (code - OP_BASE_REGISTER < OPERANDS_IN_CODE)
        return register_plus(code - OP_BASE_REGISTER, cursor_signed(expression));
    if (code == OP_ANY_BASE_REGISTER) {
        uint64_t number = cursor_unsigned(expression);
        return register_plus(number, cursor_signed(expression));
    }
    if (code == OP_UNSIGNED_CONSTANT)
        return constant(cursor_unsigned(expression));
    if (code == OP_SIGNED_CONSTANT)
        return constant((uint64_t)cursor_signed(expression));
    if (code < OP_FIRST_FIXED_CONSTANT || code > OP_LAST_FIXED_CONSTANT)
        return (struct location){BASE_LOST, 0};
    size_t bytes = (size_t)1 << (code - OP_FIRST_FIXED_CONSTANT) / 2;
    uint64_t sign = (uint64_t)(code % 2) << (8 * bytes - 1);
    return constant((cursor_fixed(expression, bytes) ^ sign) - sign);
}

static struct location combine(unsigned code, struct location left, struct location right)
{
    uint64_t a = (uint64_t)left.offset, b = (uint64_t)right.offset;
    if (code == OP_PLUS && (left.base == BASE_NONE || right.base == BASE_NONE))
        return (struct location){left.base == BASE_NONE ? right.base : left.base, (int64_t)(a + b)};
    if (code == OP_MINUS && right.base == BASE_NONE)
        return (struct location){left.base, (int64_t)(a - b)};
    if (code == OP_MULTIPLY && left.base == BASE_NONE && right.base == BASE_NONE)
        return constant(a * b);
    return (struct location){BASE_LOST, 0};
}

enum rule_kind expression_reduce(struct cursor expression, struct location *location)
{
    struct location stack[MAX_DEPTH] = {{BASE_CFA, 0}};
    struct location *top = stack;
    enum rule_kind kind = RULE_OFFSET;
    while (expression.at < expression.end && !expression.failed && top->base != BASE_LOST) {
        unsigned code = cursor_fixed(&expression, 1);
        if (code == OP_DEREFERENCE && expression.at == expression.end) {
            kind = RULE_INDIRECT;
        } else if (code == OP_BASE_REGISTER + DWARF_PC && top->base == DWARF_SP) {
            kind = RULE_PLT;
            break;
        } else if (code == OP_PLUS_CONSTANT) {
            *top = combine(OP_PLUS, *top, constant(cursor_unsigned(&expression)));
        } else if (top > stack && (code == OP_PLUS || code == OP_MINUS || code == OP_MULTIPLY)) {
            top--;
            *top = combine(code, top[0], top[1]);
        } else if (top + 1 < stack + MAX_DEPTH) {
            *++top = read_operand(code, &expression);
        } else {
            return RULE_NONE;
        }
    }
    *location = *top;
    bool is_reduced = !expression.failed && top->base != BASE_LOST && top->base != BASE_NONE &&
                      top->offset == (int32_t)top->offset;
    return is_reduced ? kind : RULE_NONE;
}
