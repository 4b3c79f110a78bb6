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
    word handle_mask; /* the bits of an argument that hold a handle */
    word world;
    word null;           /* MPI_COMM_NULL */
    unsigned world_size; /* 0 without MPI_Init, since sessions have no MPI_COMM_WORLD */
    unsigned world_rank;
    size_t status_bytes;
    word status_ignore; /* in C */
    bool is_threaded;
    bool understands_fortran;
    const void *understood; /* the `entry_point.mpi` that this struct describes, or NULL */
};

enum {
    MPI_MAX_STATUS_BYTES = 32
};

/* Unknown until mpi_abi_learn() has run. */
extern struct mpi_abi mpi_abi;

/* Fills `mpi_abi` after MPI_Init. Returns false, and does nothing, if `mpi` is not initialised. */
bool mpi_abi_learn(const void *mpi);

/* The same after MPI_Session_init, unless `mpi_abi` is filled already. */
void mpi_abi_learn_from_session(const void *mpi);

static inline bool mpi_abi_understands(const void *mpi, unsigned binding)
{
    return mpi && mpi == mpi_abi.understood &&
           (!(binding & BINDING_FORTRAN) || mpi_abi.understands_fortran);
}

static inline size_t handle_bytes(unsigned binding)
{
    return binding & BINDING_FORTRAN ? sizeof(int) : mpi_abi.handle_bytes;
}

/* Returns a key for a request without asking MPI, so it works after the request is freed too. */
static inline word request_key(unsigned binding, const void *handles, int element)
{
    if (handle_bytes(binding) == sizeof(word))
        return ((const word *)handles)[element];
    return (word)((const uint32_t *)handles)[element] << 1 | 1;
}

/* MPI must not be asked about such a communicator. */
static inline bool handle_is_null(word communicator)
{
    return !communicator || communicator == mpi_abi.null;
}

/* Returns the size of a datatype, given its C handle; or 0 if it was freed during the call. */
uint64_t handle_type_size(word type);

/* True only for a datatype that can never be freed, though not for every such one. */
bool handle_type_is_predefined(word type);

/* Each of these reads the argument at `index`, and must be asked only about one that the standard
 * says is significant, after a call that succeeded. */
int argument_int(const struct mpi_arguments *arguments, int index);
uint64_t argument_count(const struct mpi_arguments *arguments, int index);
uint64_t argument_count_at(const struct mpi_arguments *arguments, int index, int element);
uint64_t argument_type_size(const struct mpi_arguments *arguments, int index);
uint64_t argument_type_size_at(const struct mpi_arguments *arguments, int index, int element);
word argument_communicator(const struct mpi_arguments *arguments, int index);    /* the C handle */
word argument_communicator_at(const struct mpi_arguments *arguments, int index); /* by address */
word argument_type_at(const struct mpi_arguments *arguments, int index);         /* by address */
bool argument_is_in_place(const struct mpi_arguments *arguments, int index);
bool argument_is_no_op(const struct mpi_arguments *arguments, int index);
bool argument_ignores_status(const struct mpi_arguments *arguments, int index);

static inline word argument_request_at(const struct mpi_arguments *arguments, int index,
                                       int element)
{
    return request_key(arguments->binding, (const void *)arguments->at[index], element);
}

struct mpi_peers {
    bool is_inter;
    int rank;
    int local_size;
    int sources;      /* how many it receives from */
    int destinations; /* how many it sends to */
};

struct mpi_peers handle_peers(word communicator);
struct mpi_peers argument_peers(const struct mpi_arguments *arguments, int index);
struct mpi_peers argument_neighbors(const struct mpi_arguments *arguments, int index);

/* Asks MPI for the world rank of a peer, which can take a search of all ranks: see world_rank.h.
 * The result is negative if it has none. */
int handle_world_rank(word communicator, int rank);

/* The standard ABI leaves the place of a status's count to the library, so this asks it. */
uint64_t standard_status_bytes(const void *status, bool may_be_cancelled);

/* The other layouts are part of each family's ABI, and the same in C and Fortran. Each field is
 * read alone: a wider read would wait for MPI's stores to reach the cache.
 *
 * Only a message's request can be cancelled. MPI-IO leaves that flag as it finds it. */
static inline uint64_t status_received_bytes(const void *statuses, int element,
                                             bool may_be_cancelled)
{
    const volatile uint32_t *field =
        (const void *)((const char *)statuses + (size_t)element * mpi_abi.status_bytes);
    if (mpi_abi.family == MPI_FAMILY_STANDARD)
        return standard_status_bytes((const void *)field, may_be_cancelled);
    if (mpi_abi.family == MPI_FAMILY_MPICH) /* low bits; high bits and "cancelled" */
        return may_be_cancelled && (field[1] & 1) ? 0 : (uint64_t)(field[1] >> 1) << 32 | field[0];
    /* Source, tag, error, "cancelled", then the count. */
    return may_be_cancelled && field[3] ? 0 : (uint64_t)field[5] << 32 | field[4];
}

#endif
