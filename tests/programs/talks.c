/* talks MODE: writes to standard output in every way that the sampler records. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "work.h"

static void print_list(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vprintf(format, values);
    va_end(values);
}

static void use_every_call(void)
{
    printf("%d %s %.3f %.1Lf\n", 7, "words", 2.5, 1.5L);
    print_list("%d %d %d %d %d %d %d %g\n", 1, 2, 3, 4, 5, 6, 7, 0.25);
    errno = ENOENT;
    fprintf(stdout, "%m\n");
    puts("a line");
    fputs("</script> \xff", stdout);
    fwrite("items", 5, 1, stdout);
    putchar('!');
    fputc('\n', stdout);
    fflush(stdout);
    CHECK(write(STDOUT_FILENO, "raw\n", 4) == 4);
    CHECK(writev(STDOUT_FILENO, (struct iovec[]){{"two ", 4}, {NULL, 0}, {"parts\n", 6}}, 3) == 10);
    fprintf(stderr, "warning %d\n", 1);
}

/* Formatting this a second time would store 8. */
static void count_into_own_text(void)
{
    char text[8] = "abc";
    setvbuf(stdout, NULL, _IONBF, 0);
    printf("%s%s%hhn\n", text, text, (signed char *)&text[3]);
    CHECK(text[3] == 6);
    printf("100%%n\n");
}

/* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
static void start_silent_child(void)
{
    int null = open("/dev/null", O_WRONLY);
    if (vfork() == 0)
        _exit(dup2(null, STDOUT_FILENO) < 0 || write(STDOUT_FILENO, "child\n", 6) < 0);
}
/* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    if (strcmp(argv[1], "lines") == 0)
        setvbuf(stdout, NULL, _IOLBF, 0);
    if (strcmp(argv[1], "unbuffered") == 0)
        setvbuf(stdout, NULL, _IONBF, 0);
    if (strcmp(argv[1], "count") == 0)
        count_into_own_text();
    if (strcmp(argv[1], "vfork") == 0)
        start_silent_child();
    use_every_call();
    for (int i = 0; strcmp(argv[1], "much") == 0 && i < 20000; i++)
        printf("step %d of many\n", i);
    if (strcmp(argv[1], "nowhere") == 0) {
        const char *volatile unmapped = NULL;
        CHECK(dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO) == STDOUT_FILENO);
        CHECK(write(STDOUT_FILENO, unmapped, 5) == 5);
    }
    if (strcmp(argv[1], "killed") == 0)
        raise(SIGKILL);
    return 0;
}
