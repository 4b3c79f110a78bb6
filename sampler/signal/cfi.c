#include "sampler/signal/cfi.h"

#include "sampler/signal/eh_frame.h"

/* From the DWARF standard. The first three carry an operand in their low six bits. */
enum {
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_REGISTER = 0x0d,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_DEFINE_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_EXTENDED_SIGNED = 0x11,
    CFA_DEFINE_SIGNED = 0x12,
    CFA_DEFINE_OFFSET_SIGNED = 0x13,
    CFA_VALUE_EXPRESSION = 0x16,
    CFA_GNU_ARGUMENTS_SIZE = 0x2e,

    OP_DEREFERENCE = 0x06,
    OP_BASE_REGISTER = 0x70, /* plus the register's number */
};

enum {
    MAX_REMEMBERED = 8,
    SAVED_UNDEFINED = 125, /* for the return address: there is no caller */
    WORD = sizeof(uintptr_t)
};

struct state {
    struct frame_rule rule;
    int8_t saved_return;
};

struct machine {
    const struct eh_entry *entry;
    struct state state;
    struct state initial;
    struct state remembered[MAX_REMEMBERED];
    unsigned remembered_count;
    int8_t untracked;
};

static int8_t *saved_place(struct machine *machine, struct state *state, uint64_t number)
{
    switch (number) {
    case DWARF_BP:
        return &state->rule.saved_bp;
    case DWARF_BX:
        return &state->rule.saved_bx;
    case DWARF_RETURN:
        return &state->saved_return;
    default:
        return &machine->untracked;
    }
}

static void set_saved(struct machine *machine, uint64_t number, int8_t where)
{
    *saved_place(machine, &machine->state, number) = where;
}

static int64_t scaled(const struct machine *machine, uint64_t factor)
{
    return (int64_t)(factor * (uint64_t)machine->entry->data_alignment);
}

static void set_saved_offset(struct machine *machine, uint64_t number, uint64_t factor)
{
    int64_t offset = scaled(machine, factor);
    bool fits = offset < 0 && offset / WORD >= INT8_MIN && offset % WORD == 0;
    set_saved(machine, number, (int8_t)(fits ? offset / WORD : SAVED_LOST));
}

static void restore(struct machine *machine, uint64_t number)
{
    set_saved(machine, number, *saved_place(machine, &machine->initial, number));
}

static void set_cfa_register(struct frame_rule *rule, uint64_t number)
{
    rule->kind = number < DWARF_RETURN ? RULE_OFFSET : RULE_NONE;
    rule->cfa_register = (uint8_t)number;
}

static void set_cfa_offset(struct frame_rule *rule, int64_t offset)
{
    rule->cfa_offset = (int32_t)offset;
    if (rule->cfa_offset != offset)
        rule->kind = RULE_NONE;
}

/* Knows the two expressions that compilers and linkers emit. */
static void set_cfa_expression(struct frame_rule *rule, struct cursor expression)
{
    set_cfa_register(rule, cursor_fixed(&expression, 1) - OP_BASE_REGISTER);
    set_cfa_offset(rule, cursor_signed(&expression));
    uint64_t next = cursor_fixed(&expression, 1);
    if (rule->kind == RULE_NONE)
        return;
    if (next == OP_DEREFERENCE && expression.at == expression.end)
        rule->kind = RULE_INDIRECT;
    else if (next == OP_BASE_REGISTER + DWARF_RETURN && rule->cfa_register == DWARF_SP)
        rule->kind = RULE_PLT;
    else
        rule->kind = RULE_NONE;
}

static int8_t saved_by_expression(struct cursor expression)
{
    bool at_bp = cursor_fixed(&expression, 1) == OP_BASE_REGISTER + DWARF_BP &&
                 cursor_signed(&expression) == 0 && expression.at == expression.end;
    return at_bp ? SAVED_AT_BP : SAVED_LOST;
}

/* Runs an instruction whose first operand is a register's number. */
static void run_on_register(struct machine *machine, unsigned code, struct cursor *program)
{
    struct frame_rule *rule = &machine->state.rule;
    uint64_t number = cursor_unsigned(program);
    switch (code) {
    case CFA_OFFSET_EXTENDED:
        set_saved_offset(machine, number, cursor_unsigned(program));
        break;
    case CFA_OFFSET_EXTENDED_SIGNED:
        set_saved_offset(machine, number, (uint64_t)cursor_signed(program));
        break;
    case CFA_RESTORE_EXTENDED:
        restore(machine, number);
        break;
    case CFA_UNDEFINED:
        set_saved(machine, number, number == DWARF_RETURN ? SAVED_UNDEFINED : SAVED_LOST);
        break;
    case CFA_SAME_VALUE:
        set_saved(machine, number, SAVED_UNCHANGED);
        break;
    case CFA_REGISTER:
        cursor_unsigned(program);
        set_saved(machine, number, SAVED_LOST);
        break;
    case CFA_EXPRESSION:
        set_saved(machine, number, saved_by_expression(cursor_block(program)));
        break;
    case CFA_VALUE_EXPRESSION:
        cursor_block(program);
        set_saved(machine, number, SAVED_LOST);
        break;
    case CFA_DEFINE:
        set_cfa_register(rule, number);
        set_cfa_offset(rule, (int64_t)cursor_unsigned(program));
        break;
    case CFA_DEFINE_SIGNED:
        set_cfa_register(rule, number);
        set_cfa_offset(rule, scaled(machine, (uint64_t)cursor_signed(program)));
        break;
    case CFA_DEFINE_REGISTER:
        set_cfa_register(rule, number);
        break;
    default:
        program->failed = true;
    }
}

/* Runs one instruction, and returns how far it advances, in units of the code alignment. */
static uint64_t run_instruction(struct machine *machine, struct cursor *program)
{
    unsigned code = cursor_fixed(program, 1);
    unsigned operand = code & 0x3f;
    switch (code & 0xc0 ? code & 0xc0 : code) {
    case CFA_ADVANCE:
        return operand;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        return cursor_fixed(program, (size_t)1 << (code - CFA_ADVANCE_1));
    case CFA_OFFSET:
        set_saved_offset(machine, operand, cursor_unsigned(program));
        break;
    case CFA_RESTORE:
        restore(machine, operand);
        break;
    case CFA_NOP:
        break;
    case CFA_GNU_ARGUMENTS_SIZE:
        cursor_unsigned(program);
        break;
    case CFA_REMEMBER_STATE:
        if (machine->remembered_count < MAX_REMEMBERED)
            machine->remembered[machine->remembered_count++] = machine->state;
        else
            program->failed = true;
        break;
    case CFA_RESTORE_STATE:
        if (machine->remembered_count > 0)
            machine->state = machine->remembered[--machine->remembered_count];
        else
            program->failed = true;
        break;
    case CFA_DEFINE_OFFSET:
        set_cfa_offset(&machine->state.rule, (int64_t)cursor_unsigned(program));
        break;
    case CFA_DEFINE_OFFSET_SIGNED:
        set_cfa_offset(&machine->state.rule, scaled(machine, (uint64_t)cursor_signed(program)));
        break;
    case CFA_DEFINE_EXPRESSION:
        set_cfa_expression(&machine->state.rule, cursor_block(program));
        break;
    default:
        run_on_register(machine, code, program);
    }
    return 0;
}

/* Runs up to the row that holds `address`, narrowing `row` to it. */
static bool run_program(struct machine *machine, struct cursor program, uintptr_t address,
                        struct cfi_row *row)
{
    while (program.at < program.end && !program.failed) {
        uintptr_t next =
            row->start + run_instruction(machine, &program) * machine->entry->code_alignment;
        if (next > address) {
            row->end = next < row->end ? next : row->end;
            break;
        }
        row->start = next;
    }
    return !program.failed;
}

static bool interpret(const struct eh_entry *entry, uintptr_t address, struct cfi_row *row)
{
    *row = (struct cfi_row){.function_start = entry->function_start,
                            .start = entry->function_start,
                            .end = entry->function_end};
    if (entry->is_signal_frame) {
        row->rule.kind = RULE_SIGNAL;
        return true;
    }
    struct machine machine = {.entry = entry};
    if (!run_program(&machine, entry->common_program, address, row))
        return false;
    machine.initial = machine.state;
    if (!run_program(&machine, entry->program, address, row))
        return false;

    row->rule = machine.state.rule;
    if (machine.state.saved_return == SAVED_UNDEFINED)
        row->rule.kind = RULE_OUTERMOST;
    else if (machine.state.saved_return != -1)
        row->rule.kind = RULE_NONE;
    return true;
}

void cfi_find_row(const struct code_range *range, uintptr_t address, struct cfi_row *row)
{
    struct memory memory;
    memory_init(&memory, range->trusted_start, range->trusted_size);
    struct eh_entry entry;
    if (!eh_frame_find(&memory, range->eh_frame_hdr, address, &entry) ||
        !interpret(&entry, address, row))
        *row = (struct cfi_row){.start = address, .end = address + 1};
}
