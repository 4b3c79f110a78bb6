/* The wrappers of libc_calls.def. */
#include <errno.h>
#include <stdarg.h>

#include "sampler/process/settings.h"
#include "sampler/wrap/files.h"
#include "sampler/wrap/libc_rules.h"
#include "sampler/wrap/output_rules.h"
#include "sampler/wrap/path_rules.h"
#include "sampler/wrap/real.h"
#include "sampler/wrap/shield.h"
#include "sampler/wrap/signals/signal_entry.h"

#define PARAMETERS word a, word b, word c, word d, word e, word f
#define ARGUMENTS a, b, c, d, e, f

static real_call *_Atomic reals[PLAIN_CALL_COUNT];

void libc_calls_resolve(void)
{
    for (int call = 0; call < PLAIN_CALL_COUNT; call++)
        STORE(reals[call], (real_call *)real_next(table[call].symbol));
    word character_reals[CHARACTER_CALLS];
    for (int i = 0; i < CHARACTER_CALLS; i++)
        character_reals[i] = (word)LOAD(reals[FIRST_CHARACTER_CALL + i]);
    characters_init(character_reals);
}

__attribute__((noinline)) static word call_unresolved(enum call call, const word *arguments)
{
    static THREAD_LOCAL bool is_resolving;
    const word *a = arguments;
    if (is_resolving && table[call].system_call >= 0)
        return early_call(table[call].system_call, a);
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

INLINE void count(const struct libc_call *made, struct open_call *open, uint8_t file)
{
    struct counter counter = counter_of(open);
    uint64_t bytes = bytes_moved(made);
    bool is_read = table[made->call].class == CLASS_READ;
    count_call(counter, made->call, 1, is_read ? 0 : bytes, is_read ? bytes : 0);
    if (table[made->call].bytes != BYTES_NONE) {
        count_size(counter, is_read ? SIZES_READ : SIZES_WRITE, bytes);
        count_file(counter, file, is_read, bytes);
    }
}

static void forget(int fd)
{
    characters_forget(fd);
    files_forget(fd);
    output_forget(fd);
}

/* Calls without a descriptor include fflush(NULL) and freopen(). Reading any stream can flush
 * standard output if that is line-buffered. */
INLINE bool may_touch_standard_output(const struct libc_call *made)
{
    int fd = descriptor_of(made);
    return fd == STDOUT_FILENO || fd < 0 ||
           (stream_of(made) && table[made->call].class == CLASS_READ &&
            (stdout->_flags & STREAM_IS_LINE_BUFFERED));
}

/* Calls the real function, and forgets descriptors that it replaces. Returns a new one, or -1. */
INLINE int run(struct libc_call *made, real_call *real)
{
    enum file_rule rule = table[made->call].file;
    if (__builtin_expect(LOAD(uncopied_output) != NULL, false) && may_touch_standard_output(made))
        characters_copy_output();
    bool closes = rule == ON_CLOSED_FD || rule == ON_CLOSED_STREAM;
    int closed_fd = closes ? descriptor_of(made) : -1;
    if (closes)
        forget(closed_fd);
    if (table[made->call].bytes == BYTES_SCANNED) {
        made->read_position = stream_of(made)->_IO_read_ptr;
        made->read_end = stream_of(made)->_IO_read_end;
    }
    const word *a = made->arguments;
    if (is_output(made))
        run_and_record_output(made, real);
    else
        made->result = real(a[0], a[1], a[2], a[3], a[4], a[5]);
    int fd = rule == ON_NEW_FD                       ? (int)made->result
             : rule == ON_NEW_STREAM && made->result ? ((const FILE *)made->result)->_fileno
                                                     : -1;
    if (fd >= 0)
        forget(fd);
    hide_watcher_from(made, real, fd);
    if (closes)
        presence_note_close(closed_fd);
    return fd;
}

/* Pipes, sockets and the like, whose names are in brackets. Without a spool, any file may be one.
 */
static bool is_not_on_disk(uint8_t file)
{
    return file != FILE_NONE && (!process_spool() || process_spool()->files[file].path[0] == '[');
}

/* Runs a call inside another wrapped call. Inside MPI-IO, this shows which file is in use. */
INLINE word run_nested(struct libc_call *made, real_call *real)
{
    run(made, real);
    struct open_call *outer = own_open_call();
    uint8_t activity = call_descriptions[outer->call].activity;
    enum byte_rule rule = table[made->call].bytes;
    if (rule >= BYTES_RESULT && rule <= BYTES_VECTOR && outer->call >= FIRST_MPI_CALL &&
        (activity == ACTIVITY_IO_READ || activity == ACTIVITY_IO_WRITE)) {
        uint8_t file = files_find(descriptor_of(made));
        if (file != FILE_NONE && !is_not_on_disk(file)) {
            outer->file = file;
            count_file(counter_of(outer), file, table[made->call].class == CLASS_READ,
                       bytes_moved(made));
        }
    }
    return made->result;
}

INLINE word wrap(enum call call, const word *frame, PARAMETERS)
{
    struct libc_call made = {.call = call, .arguments = (word[]){ARGUMENTS}};
    real_call *real = LOAD(reals[call]);
    if (!real)
        return call_unresolved(call, (word[]){ARGUMENTS});
    int fd = descriptor_of(&made);
    if (stream_of(&made) && fd < 0)
        return real(ARGUMENTS); /* a stream in memory */
    struct open_call *open = call_enter(call, frame);
    if (!open)
        return run_nested(&made, real);

    bool moves_data = table[call].class == CLASS_READ || table[call].class == CLASS_WRITE;
    open->file = moves_data && fd >= 0 ? files_find(fd) : files_known(fd);
    bool is_shielded =
        settings.blocks_signal_in_waits &&
        (table[call].class == CLASS_WAIT || (moves_data && is_not_on_disk(open->file)));
    bool sets_mask = call == CALL_ppoll || call == CALL_pselect || call == CALL_epoll_pwait;
    struct shield shield = is_shielded ? shield_raise(sets_mask) : (struct shield){0};
    if (sets_mask)
        MASKED_WAIT_BEGIN(call == CALL_ppoll ? d : call == CALL_pselect ? f : e);
    int new_fd = run(&made, real);
    if (sets_mask)
        MASKED_WAIT_END();
    if (is_shielded)
        shield_lower(shield);
    if (new_fd >= 0 && LOAD(open->started_ns))
        open->file = files_find(new_fd);
    count(&made, open, open->file);
    call_leave(open);
    return made.result;
}

/* A character that only touches the stream's buffer is too quick to time, and counts as compute. */
INLINE word wrap_character(enum call call, const word *frame, PARAMETERS)
{
    struct libc_call made = {.call = call, .arguments = (word[]){ARGUMENTS}};
    const FILE *stream = stream_of(&made);
    real_call *real = LOAD(reals[call]);
    struct open_call *open = own_open_call();
    int fd = descriptor_of(&made);
    uint8_t file = files_known(fd);
    bool is_buffered = table[call].class == CLASS_READ
                           ? stream->_IO_read_ptr < stream->_IO_read_end
                           : stream->_IO_write_ptr < stream->_IO_write_end;
    if (!real || !is_buffered || file == FILE_NONE || LOAD(open->caller_sp)) {
        made.result = wrap(call, frame, ARGUMENTS);
        file = files_known(fd);
    } else {
        run(&made, real);
        count(&made, open, file);
    }
    /* Once a stream's file is known, or if it has none to count, its next calls can be short. */
    if (real && !LOAD(open->caller_sp) && (file != FILE_NONE || fd < 0 || !counter_of(open).counts))
        characters_admit(stream, fd, file);
    return made.result;
}

#define PLAIN(symbol, ...)                                                                         \
    EXPORT word wrap_##symbol(PARAMETERS) __asm__(#symbol);                                        \
    word wrap_##symbol(PARAMETERS)                                                                 \
    {                                                                                              \
        return wrap(CALL_##symbol, WRAPPER_FRAME, ARGUMENTS);                                      \
    }

INLINE bool take_short_path(enum call call, word a, word b, word *result)
{
    FILE *stream = stream_of(&(struct libc_call){.call = call, .arguments = (word[]){a, b}});
    return table[call].class == CLASS_READ
               ? character_read(call, stream, result)
               : character_write(call, stream, (unsigned char)a, result);
}

/* The long path is a function of its own, so that the short one needs no stack frame. */
#define CHARACTER(symbol, ...)                                                                     \
    __attribute__((noinline)) static word long_##symbol(word a, word b)                            \
    {                                                                                              \
        return wrap_character(CALL_##symbol, WRAPPER_FRAME, a, b, 0, 0, 0, 0);                     \
    }                                                                                              \
    EXPORT word wrap_##symbol(word a, word b) __asm__(#symbol);                                    \
    __attribute__((aligned(64))) word wrap_##symbol(word a, word b)                                \
    {                                                                                              \
        word result;                                                                               \
        return take_short_path(CALL_##symbol, a, b, &result) ? result : long_##symbol(a, b);       \
    }

#define FIXED_1 word last
#define FIXED_2 word a, word last
#define FIXED_3 word a, word b, word last
#define WITH_LIST_1 last, (word)&list, 0, 0, 0, 0
#define WITH_LIST_2 a, last, (word)&list, 0, 0, 0
#define WITH_LIST_3 a, b, last, (word)&list, 0, 0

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
