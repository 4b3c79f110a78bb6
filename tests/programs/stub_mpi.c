/* stub_mpi [MODULE]...: a serial stub of MPI beside a real one. Built with -DSTUB it is the stub;
 * with -DMODULE, a module that uses whichever it is linked to; else a program that starts and
 * finishes its stub around each piece of work, or runs the modules, each loaded privately. */
#include <dlfcn.h>

#include "work.h"

int MPI_Init(int *argc, char ***argv);
int MPI_Finalize(void);

#if defined(STUB)

int MPI_Init(int *argc, char ***argv)
{
    return puts("stub") < 0 || !argc != !argv;
}

int MPI_Finalize(void)
{
    return 0;
}

#elif defined(MODULE)

int run(void);
int run(void)
{
    return MPI_Init(NULL, NULL) + MPI_Finalize();
}

#else

NAMED static void work(void)
{
    burn(0.1);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *module = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        CHECK(module && ((int (*)(void))dlsym(module, "run"))() == 0);
    }
    for (int i = 0; i < 4 && argc == 1; i++) {
#ifndef LOADER
        MPI_Init(NULL, NULL);
        work();
        MPI_Finalize();
#else
        work();
#endif
    }
    return 0;
}

#endif
