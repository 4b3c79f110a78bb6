/* Runs code that cannot be unwound: without tables, with wrong ones, generated at run time, and on
 * a stack of its own. Then code that is only awkward: realigned, very deep, and in a handler. */
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "work.h"

#ifdef __x86_64__
#define LOOP "1: dec %rdi\n jnz 1b\n"
#define PLAIN_RETURN "ret\n"
#define SPOIL_FRAME_POINTER "push %rbp\n movabs $0x7fffdead0000, %rbp\n .cfi_def_cfa %rbp, 16\n"
#define MEND_FRAME_POINTER "pop %rbp\n"
#define LOOP_BYTES "\x48\xff\xcf\x75\xfb\xc3"
#else
#define LOOP "1: subs x0, x0, 1\n b.ne 1b\n"
#define PLAIN_RETURN "br x30\n" /* which is not followed, as a return would be */
#define SPOIL_FRAME_POINTER "mov x9, x29\n mov x29, 0x7fff00000000\n .cfi_def_cfa x29, 16\n"
#define MEND_FRAME_POINTER "mov x29, x9\n"
#define LOOP_BYTES "\x00\x04\x00\xf1\xe1\xff\xff\x54\xc0\x03\x5f\xd6"
#endif

#define FUNCTION(name, body)                                                                       \
    ".globl " #name "\n.type " #name ", @function\n" #name ":\n" body ".size " #name ", .-" #name  \
    "\n"
#define WITH_TABLES(body) ".cfi_startproc\n" body "ret\n .cfi_endproc\n"

__asm__(".text\n" FUNCTION(without_tables, LOOP PLAIN_RETURN));
__asm__(".text\n" FUNCTION(far_off_tables, WITH_TABLES(".cfi_def_cfa_offset 0x7ffffff0\n" LOOP)));
__asm__(".text\n" FUNCTION(junk_frame_pointer,
                           WITH_TABLES(SPOIL_FRAME_POINTER LOOP MEND_FRAME_POINTER)));

typedef void counter(long count);
counter without_tables, far_off_tables, junk_frame_pointer;

NAMED static void repeat(counter *function)
{
    for (double end = seconds_on(CLOCK_THREAD_CPUTIME_ID) + 0.1;
         seconds_on(CLOCK_THREAD_CPUTIME_ID) < end;)
        function(1000000);
}

NAMED static void on_own_stack(void)
{
    burn(0.1);
}

NAMED static void in_leaf(void)
{
    burn(0.1);
}

NAMED static void realigned(int size)
{
    _Alignas(64) volatile char aligned[64];
    volatile char varying[size];
    aligned[0] = varying[0] = 1;
    in_leaf();
    CHECK(aligned[0] == varying[0]);
}

NAMED static void descend(int depth)
{
    if (depth > 0)
        descend(depth - 1);
    else
        burn(0.1);
}

NAMED static void in_handler(int number)
{
    (void)number;
    burn(0.1);
}

NAMED static void raises(void)
{
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler}, NULL) == 0);
    CHECK(raise(SIGUSR1) == 0);
}

int main(int argc, char **argv)
{
    (void)argv;
    repeat(without_tables);
    repeat(far_off_tables);
    repeat(junk_frame_pointer);

    static const char loop[] = LOOP_BYTES;
    void *code =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, loop, sizeof loop);
    __builtin___clear_cache(code, (char *)code + sizeof loop);
    repeat((counter *)code);

    static char stack[16384];
    ucontext_t back, away;
    getcontext(&away);
    away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    away.uc_link = &back;
    makecontext(&away, on_own_stack, 0);
    swapcontext(&back, &away);

    realigned(argc * 100);
    descend(2000);
    raises();
    puts("done");
    return 0;
}
