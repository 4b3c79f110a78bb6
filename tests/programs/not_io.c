/* Work that only looks like I/O: after a jump out of a read, in a frame that never overwrites the
 * read's, and printing into memory. */
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include "work.h"

static sigjmp_buf escape;

static void jump_out(int number)
{
    siglongjmp(escape, number);
}

NAMED static void ask(void)
{
    char line[256];
    int ends[2];
    CHECK(pipe(ends) == 0 && ualarm(20000, 0) == 0 && read(ends[0], line, sizeof line) > 0);
}

NAMED static void work(void)
{
    volatile size_t untouched[4096];
    for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;) {
        char *text;
        FILE *stream = open_memstream(&text, (size_t *)&untouched[0]);
        for (int i = 0; i < 1000; i++)
            fprintf(stream, "%f", i * 0.1);
        fclose(stream);
        free(text);
    }
}

int main(void)
{
    signal(SIGALRM, jump_out);
    if (!sigsetjmp(escape, 1))
        ask();
    work();
    return 0;
}
