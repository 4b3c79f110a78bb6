/* The unwinder against the C library's own, and against tables and stacks of junk. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <dlfcn.h>
#include <execinfo.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>

#include "sampler/signal/cfi.h"
#include "sampler/signal/unwind.h"
#include "tests/unit/sampler/own_code.h"
#include ARCH_RULES

enum {
    SAMPLES = 3000
};

static volatile sig_atomic_t interruptions, compared, differed;
static unsigned short seed[3] = {3, 1, 4};

static void compare_stacks(int number, siginfo_t *info, void *context)
{
    (void)number, (void)info;
    static struct stack ours;
    static void *theirs[STACK_MAX_DEPTH];
    static struct memory memory;
    memory_init(&memory, 0, 0);
    struct unwind_position position = unwind_position_of(&((ucontext_t *)context)->uc_mcontext);
    interruptions++;
    ours.depth = 0;
    enum unwind_result result = unwind(&position, &memory, &ours);

    /* Theirs begins with the frames of this handler. It ends at code without tables, such as
     * aarch64's PLT. */
    int count = backtrace(theirs, STACK_MAX_DEPTH);
    int skipped = count - (int)ours.depth;
    if (result == UNWIND_COMPLETE && ours.depth > 1 &&
        (uintptr_t)theirs[count - 1] == ours.frames[0])
        return;
    compared++;
    differed += result != UNWIND_COMPLETE || skipped < 0 ||
                memcmp(theirs + skipped, ours.frames, ours.depth * sizeof *theirs) != 0;
}

static int compare_texts(const void *a, const void *b)
{
    char first[64], second[64];
    snprintf(first, sizeof first, "%g", sin(*(const double *)a));
    snprintf(second, sizeof second, "%Lf", (long double)*(const double *)b);
    return strcmp(first, second) ? (*(const double *)a > *(const double *)b) * 2 - 1 : 0;
}

__attribute__((noinline)) static void sort_numbers(size_t count)
{
    _Alignas(64) double aligned[8] = {0};
    double numbers[count];
    for (size_t i = 0; i < count; i++)
        numbers[i] = erand48(seed);
    qsort(numbers, count, sizeof *numbers, compare_texts);
    qsort(aligned, 8, sizeof *aligned, compare_texts);
}

static void agrees_with_backtrace_wherever_it_is_interrupted(void **state)
{
    (void)state;
    backtrace(&(void *){0}, 1); /* loads its library now */
    sort_numbers(5); /* and binds these: on aarch64, backtrace() goes astray in the binding */
    struct sigaction action = {.sa_sigaction = compare_stacks, .sa_flags = SA_SIGINFO};
    assert_int_equal(sigaction(SIGALRM, &action, NULL), 0);
    while (compared < SAMPLES) {
        int before = interruptions;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 20 + nrand48(seed) % 200},
                  NULL);
        while (interruptions == before)
            sort_numbers(5 + (size_t)nrand48(seed) % 20);
    }
    assert_int_equal(differed, 0);
}

static void junk_registers_never_fault(void **state)
{
    (void)state;
    static struct stack stack;
    static uintptr_t words[512];
    struct memory memory;
    int complete = 0;
    for (int round = 0; round < 2000; round++) {
        for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
            const struct code_range *range = &code_map.ranges[nrand48(seed) % code_map.count];
            words[i] = i % 3 ? range->start + (uintptr_t)nrand48(seed) % (range->end - range->start)
                             : (uintptr_t)jrand48(seed) << nrand48(seed) % 32;
        }
        struct unwind_position position = {
            words[1], round % 8 ? (uintptr_t)words : words[0], words[3], words[6], true, NULL};
        memory_init(&memory, 0, 0);
        stack.depth = 0;
        complete += unwind(&position, &memory, &stack) == UNWIND_COMPLETE;
        assert_in_range(stack.depth, 1, STACK_MAX_DEPTH);
    }
    assert_in_range(complete, 0, 100);
}

/* This program's own tables, moved up against unmapped memory, with some bytes changed. */
static void damaged_tables_never_fault(void **state)
{
    (void)state;
    enum {
        SIZE = 64 * 1024
    };
    const struct code_range *own = &code_map.ranges[0];
    char *copy = mmap(NULL, 3 * SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(copy += SIZE, SIZE, PROT_READ | PROT_WRITE), 0);
    struct code_range moved = {.eh_frame_hdr = (uintptr_t)copy};
    struct memory memory;
    memory_init(&memory, 0, 0);
    static char tables[SIZE];
    size_t size = 0;
    while (size < SIZE && memory_read(&memory, own->eh_frame_hdr + size, tables + size, 1))
        size++;

    int found = 0;
    for (int round = 0; round < 3000; round++) {
        memcpy(copy, tables, size);
        for (int i = 0; i < 100; i++)
            copy[4 + nrand48(seed) % 4096] = (char)nrand48(seed);
        uintptr_t address = own->start + (uintptr_t)nrand48(seed) % (own->end - own->start) +
                            (moved.eh_frame_hdr - own->eh_frame_hdr);
        struct cfi_row row;
        cfi_find_row(&moved, address, &row);
        assert_in_range(address, row.start, row.end - 1);
        found += row.rule.kind != RULE_NONE;
    }
    assert_in_range(found, 30, 2999);
}

#ifdef __aarch64__
static void lazy_binding_has_two_words_more_than_its_tables_say(void **state)
{
    (void)state;
    static const uint32_t plt_head[] = {0xa9bf7bf0, 0x90000010, 0xf9400211, 0x91000210, 0xd61f0220};
    for (size_t i = 0; i < sizeof plt_head / sizeof *plt_head; i++) {
        struct frame_rule rule =
            rule_without_tables(&(struct code_range){0}, (uintptr_t)&plt_head[i]);
        assert_int_equal(rule.kind, RULE_OFFSET);
        assert_int_equal(rule.cfa_offset, i ? 16 : 0);
    }
    struct frame_rule rule = rule_from(&(struct frame_layout){.kind = RULE_OFFSET,
                                                              .cfa = {DWARF_SP, 208},
                                                              .bp = {BASE_UNCHANGED, 0},
                                                              .return_address = {BASE_CFA, 8}});
    assert_int_equal(rule.cfa_offset, 224);
    assert_int_equal(return_offset(rule), 216);
}

/* Following the code must give what the tables say, where there are tables to say it. */
static void code_without_tables_is_followed_to_its_return(void **state)
{
    (void)state;
    const struct code_range *libc =
        &code_map.ranges[code_map_find((uintptr_t)dlsym(RTLD_NEXT, "qsort"))];
    int right = 0, wrong = 0, unknown = 0;
    while (right + wrong + unknown < 5000) {
        uintptr_t address =
            libc->start + (uintptr_t)nrand48(seed) % (libc->end - libc->start) / 4 * 4;
        struct cfi_row row;
        cfi_find_row(libc, address, &row);
        if (row.rule.kind != RULE_OFFSET || row.rule.cfa_register != DWARF_SP)
            continue;
        struct frame_rule rule = rule_without_tables(libc, address);
        /* Just after it is saved, and just before it is overwritten, both places are right. */
        bool is_same = rule.cfa_offset == row.rule.cfa_offset &&
                       (rule.saved_return == row.rule.saved_return || !rule.saved_return);
        ++*(rule.kind == RULE_NONE ? &unknown : is_same ? &right : &wrong);
    }
    print_message("%d right, %d wrong, %d unknown\n", right, wrong, unknown);
    assert_in_range(wrong, 0, 25);
    assert_in_range(unknown, 0, 750); /* mostly on the way to a call that never returns */
}
#endif

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_backtrace_wherever_it_is_interrupted),
        cmocka_unit_test(junk_registers_never_fault),
        cmocka_unit_test(damaged_tables_never_fault),
#ifdef __aarch64__
        cmocka_unit_test(lazy_binding_has_two_words_more_than_its_tables_say),
        cmocka_unit_test(code_without_tables_is_followed_to_its_return),
#endif
    };
    return cmocka_run_group_tests(tests, map_own_code, NULL);
}
