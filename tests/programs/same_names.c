/* Exports names that the sampler uses inside, and names of the libraries that the tools use. */
#include "work.h"

#define TRAP(name)                                                                                 \
    void name(void);                                                                               \
    void name(void)                                                                                \
    {                                                                                              \
        abort();                                                                                   \
    }

TRAP(unwind)
TRAP(handle_signal)
TRAP(process_start)
TRAP(error_set)
TRAP(message)
TRAP(unw_backtrace)
TRAP(sqlite3_open_v2)

long self = 1, spool = 2;

NAMED static void work(void)
{
    burn(0.3);
}

int main(void)
{
    work();
    printf("%ld %ld\n", self, spool);
    return 0;
}
