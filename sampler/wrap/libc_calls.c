/* The wrappers of libc_calls.def. */
#include <errno.h>
#include <stdarg.h>

#include "sampler/wrap/call.h"
#include "sampler/wrap/real.h"

#define PARAMETERS word a, word b, word c, word d, word e, word f
#define ARGUMENTS a, b, c, d, e, f

typedef word real_call(PARAMETERS);

enum call_class {
    CLASS_READ,
    CLASS_WRITE,
    CLASS_READ_METADATA,
    CLASS_WRITE_METADATA,
    CLASS_WAIT
};

enum byte_rule {
    BYTES_NONE,
    BYTES_RESULT,
    BYTES_INT_RESULT,
    BYTES_ITEMS,         /* the result, times the second argument */
    BYTES_CHECKED_ITEMS, /* the result, times the third */
    BYTES_STRING,        /* the first argument's length */
    BYTES_LINE,          /* that, and a newline */
    BYTES_STRING_RESULT
};

static const struct {
    const char *symbol;
    enum call_class class;
    enum byte_rule bytes;
    int system_call;
} table[FIRST_MPI_CALL] = {
#define PLAIN(symbol, name, class, bytes, system_call)                                             \
    {#symbol, CLASS_##class, BYTES_##bytes, system_call},
#define VARIADIC(...)
#include "sampler/wrap/libc_calls.def"
#undef PLAIN
#undef VARIADIC
};

static real_call *_Atomic reals[FIRST_MPI_CALL];

void libc_calls_resolve(void)
{
    for (int call = 0; call < FIRST_MPI_CALL; call++)
        STORE(reals[call], (real_call *)real_next(table[call].symbol));
}

__attribute__((noinline)) static word call_unresolved(enum call call, const word *arguments)
{
    static THREAD_LOCAL bool is_resolving;
    const word *a = arguments;
    if (is_resolving && table[call].system_call >= 0)
        return (word)syscall(table[call].system_call, a[0], a[1], a[2], a[3], a[4], a[5]);
    bool was_resolving = is_resolving;
    is_resolving = true;
    real_call *real = (real_call *)real_next(table[call].symbol);
    is_resolving = was_resolving;
    if (!real) {
        errno = ENOSYS;
        return (word)-1;
    }
    STORE(reals[call], real);
    return real(a[0], a[1], a[2], a[3], a[4], a[5]);
}

static inline uint64_t bytes_moved(enum byte_rule rule, word result, word a, word b, word c)
{
    switch (rule) {
    case BYTES_RESULT:
        return (uint64_t)larger((intptr_t)result, 0);
    case BYTES_INT_RESULT:
        return (uint64_t)larger((int)result, 0);
    case BYTES_ITEMS:
        return result * b;
    case BYTES_CHECKED_ITEMS:
        return result * c;
    case BYTES_STRING:
    case BYTES_LINE:
        return (int)result < 0 ? 0 : strlen((const char *)a) + (rule == BYTES_LINE);
    case BYTES_STRING_RESULT:
        return result ? strlen((const char *)result) : 0;
    default:
        return 0;
    }
}

/* Returns whether the signal was blocked before. */
static bool change_signal_mask(int how)
{
    uint64_t before = 0;
    syscall(SYS_rt_sigprocmask, how, &(uint64_t){SAMPLE_SIGNAL_BIT}, &before, sizeof before);
    return before & SAMPLE_SIGNAL_BIT;
}

__attribute__((always_inline)) static inline word wrap(enum call call, const word *frame,
                                                       PARAMETERS)
{
    real_call *real = LOAD(reals[call]);
    if (!real)
        return call_unresolved(call, (word[]){ARGUMENTS});
    struct open_call *open = call_enter(call, frame);
    if (!open)
        return real(ARGUMENTS);

    bool is_shielded =
        table[call].class == CLASS_WAIT && process_shields_waits && !change_signal_mask(SIG_BLOCK);
    word result = real(ARGUMENTS);
    if (is_shielded)
        change_signal_mask(SIG_UNBLOCK);

    uint64_t bytes = bytes_moved(table[call].bytes, result, a, b, c);
    bool is_read = table[call].class == CLASS_READ;
    call_add(open, call, 1, is_read ? 0 : bytes, is_read ? bytes : 0);
    call_leave(open);
    return result;
}

#define PLAIN(symbol, ...)                                                                         \
    EXPORT word wrap_##symbol(PARAMETERS) __asm__(#symbol);                                        \
    word wrap_##symbol(PARAMETERS)                                                                 \
    {                                                                                              \
        return wrap(CALL_##symbol, WRAPPER_FRAME, ARGUMENTS);                                      \
    }

#define FIXED_1 word last
#define FIXED_2 word a, word last
#define FIXED_3 word a, word b, word last
#define WITH_LIST_1 last, (word)list, 0, 0, 0, 0
#define WITH_LIST_2 a, last, (word)list, 0, 0, 0
#define WITH_LIST_3 a, b, last, (word)list, 0, 0

#define VARIADIC(symbol, fixed, with_list)                                                         \
    EXPORT word wrap_##symbol(FIXED_##fixed, ...) __asm__(#symbol);                                \
    word wrap_##symbol(FIXED_##fixed, ...)                                                         \
    {                                                                                              \
        va_list list;                                                                              \
        va_start(list, last);                                                                      \
        word result = wrap(CALL_##with_list, WRAPPER_FRAME, WITH_LIST_##fixed);                    \
        va_end(list);                                                                              \
        return result;                                                                             \
    }

#include "sampler/wrap/libc_calls.def"
