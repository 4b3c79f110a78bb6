/* With -DLIBRARY, a one-process MPI of no known family. Without, a program that uses it. */
#include "work.h"

int MPI_Init(int *argc, char ***argv);
int MPI_Allreduce(const void *in, void *out, int count, int type, int operation, int communicator);
int MPI_Finalize(void);

#ifdef LIBRARY

int MPI_Init(int *argc, char ***argv)
{
    return !argc != !argv;
}

int MPI_Allreduce(const void *in, void *out, int count, int type, int operation, int communicator)
{
    *(int *)out = *(const int *)in + count + type + operation + communicator;
    burn(0.1);
    return 0;
}

int MPI_Finalize(void)
{
    return 0;
}

#else

int main(void)
{
    int value = 0;
    MPI_Init(NULL, NULL);
    for (int i = 0; i < 3; i++)
        MPI_Allreduce(&value, &value, 1, 20, 300, 4000);
    printf("%d\n", value);
    return MPI_Finalize();
}

#endif
