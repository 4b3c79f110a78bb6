/* What differs between the families of MPI libraries, found at run time so that one build serves
 * them all without mpi.h. Only local queries are ever called: we send nothing. */
#ifndef SAMPLER_MPI_ABI_H
#define SAMPLER_MPI_ABI_H

#include "sampler/wrap/call.h"

enum {
    MPI_MAX_ARGUMENTS = 14
};

enum binding_flag {
    BINDING_FORTRAN = 1 << 0,    /* arguments come by reference, and the error code last */
    BINDING_DESCRIPTOR = 1 << 1, /* buffers come as Fortran descriptors */
    BINDING_LARGE = 1 << 2       /* counts have 64 bits */
};

struct mpi_arguments {
    unsigned binding;
    word at[MPI_MAX_ARGUMENTS];
};

struct mpi_abi {
    enum spool_mpi_family family;
    int proc_null;
    int root;
    size_t handle_bytes;
    size_t status_bytes;
    bool is_threaded;
};

enum {
    MPI_MAX_STATUS_BYTES = 24
};

/* Unknown until mpi_abi_learn() has run. */
extern struct mpi_abi mpi_abi;

/* Call once MPI is initialised. */
void mpi_abi_learn(void);

/* Each of these reads the argument at `index`, and must be asked only about one that the standard
 * says is significant, after a call that succeeded. */
int argument_int(const struct mpi_arguments *arguments, int index);
uint64_t argument_count(const struct mpi_arguments *arguments, int index);
uint64_t argument_count_at(const struct mpi_arguments *arguments, int index, int element);
uint64_t argument_type_size(const struct mpi_arguments *arguments, int index);
uint64_t argument_type_size_at(const struct mpi_arguments *arguments, int index, int element);
bool argument_is_in_place(const struct mpi_arguments *arguments, int index);
bool argument_is_no_op(const struct mpi_arguments *arguments, int index);
bool argument_ignores_status(const struct mpi_arguments *arguments, int index);

/* The C handle of an element of an array of requests. */
word argument_request_at(const struct mpi_arguments *arguments, int index, int element);

struct mpi_peers {
    bool is_inter;
    int rank;
    int local_size;
    int sources;      /* how many it receives from */
    int destinations; /* how many it sends to */
};

struct mpi_peers argument_peers(const struct mpi_arguments *arguments, int index);
struct mpi_peers argument_neighbors(const struct mpi_arguments *arguments, int index);

uint64_t status_received_bytes(const void *statuses, int element);

#endif
