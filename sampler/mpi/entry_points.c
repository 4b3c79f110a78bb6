/* The exported names of each call in calls.def: C, large-count C, mpif.h and `use mpi`, and the
 * forms of mpi_f08. Each passes its arguments on untouched, to the function of the same name. */
#include "sampler/mpi/dispatch.h"
#include "sampler/wrap/real.h"

#define PARAMETERS                                                                                 \
    word p0, word p1, word p2, word p3, word p4, word p5, word p6, word p7, word p8, word p9,      \
        word p10, word p11, word p12, word p13

/* Arguments on the stack are read only as far as the caller can have put them. */
#define STACKED(n, count) ((n) < (count) ? p##n : 0)

#define ENTRY_POINT(symbol, id, count, flags)                                                      \
    EXPORT word enter_##symbol(PARAMETERS) __asm__(#symbol);                                       \
    word enter_##symbol(PARAMETERS)                                                                \
    {                                                                                              \
        static void *_Atomic real;                                                                 \
        struct invocation invocation;                                                              \
        invocation.call = id;                                                                      \
        invocation.arguments =                                                                     \
            (struct mpi_arguments){flags,                                                          \
                                   {p0, p1, p2, p3, p4, p5, STACKED(6, count), STACKED(7, count),  \
                                    STACKED(8, count), STACKED(9, count), STACKED(10, count),      \
                                    STACKED(11, count), STACKED(12, count), STACKED(13, count)}};  \
        return mpi_dispatch(&invocation, #symbol, &real, WRAPPER_FRAME);                           \
    }

/* Fortran adds the error code, and the lengths of up to two strings. */
#define FORTRAN_ENTRY_POINT(symbol, id, count, flags)                                              \
    ENTRY_POINT(symbol, id, (count) + 3, BINDING_FORTRAN | (flags))

#define MPI_CALL(name, lower, count, ...)                                                          \
    ENTRY_POINT(MPI_##name, CALL_MPI_##name, count, 0)                                             \
    ENTRY_POINT(MPI_##name##_c, CALL_MPI_##name, count, BINDING_LARGE)                             \
    FORTRAN_ENTRY_POINT(mpi_##lower##_, CALL_MPI_##name, count, 0)                                 \
    FORTRAN_ENTRY_POINT(mpi_##lower##_f08_, CALL_MPI_##name, count, 0)                             \
    FORTRAN_ENTRY_POINT(mpi_##lower##_f08ts_, CALL_MPI_##name, count, BINDING_DESCRIPTOR)

#include "sampler/mpi/calls.def"
