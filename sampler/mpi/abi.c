#include "sampler/mpi/abi.h"

#include <dlfcn.h>

#include "common/array.h"
#include "sampler/mpi/freed_handles.h"
#include "sampler/wrap/real.h"

enum {
    MPICH_NO_OP = 0x5800000e,
    MPICH_WORLD = 0x44000000,
    MPICH_NULL = 0x04000000,
    STANDARD_NULL = 0x100,
    STANDARD_WORLD = 0x101,
    STANDARD_NO_OP = 0x3d,
    STANDARD_BYTE = 0x247
};

/* A handle is a pointer, except that MPICH's is an int, and the same in Fortran. */
typedef word from_fortran(int handle);

#define QUERIES(X)                                                                                 \
    X(Type_size_x, word, int64_t *)                                                                \
    X(Query_thread, int *)                                                                         \
    X(Comm_rank, word, int *)                                                                      \
    X(Comm_size, word, int *)                                                                      \
    X(Comm_remote_size, word, int *)                                                               \
    X(Comm_test_inter, word, int *)                                                                \
    X(Topo_test, word, int *)                                                                      \
    X(Cartdim_get, word, int *)                                                                    \
    X(Graph_neighbors_count, word, int, int *)                                                     \
    X(Dist_graph_neighbors_count, word, int *, int *, int *)

/* Without these, calls and bytes are still counted. */
#define GROUP_QUERIES(X)                                                                           \
    X(Comm_group, word, word *)                                                                    \
    X(Comm_remote_group, word, word *)                                                             \
    X(Group_translate_ranks, word, int, const int *, word, int *)                                  \
    X(Group_free, word *)

static const char *const open_mpi_types[] = {
    "ompi_mpi_byte", "ompi_mpi_char", "ompi_mpi_double",        "ompi_mpi_float",
    "ompi_mpi_int",  "ompi_mpi_long", "ompi_mpi_long_long_int", "ompi_mpi_uint64_t"};

static struct {
#define X(name, ...) int (*name)(__VA_ARGS__);
    QUERIES(X)
    GROUP_QUERIES(X)
#undef X
    from_fortran *type;
    from_fortran *communicator;
    from_fortran *operation;

    int (*get_elements)(const void *status, word type, int64_t *count);
    int (*test_cancelled)(const void *status, int *is_cancelled);

    bool has_groups;
    int thread_multiple;
    int cartesian;
    int distributed_graph;
    word common_types[COUNT_OF(open_mpi_types)];
    word in_place;
    word no_op;
    word fortran_in_place;
    /* Variables, because MPICH fills them in only when Fortran first calls it. */
    const word *mpich_fortran_in_place;
    const word *fortran_status_ignore[4];
} library;

struct mpi_abi mpi_abi;

/* Each session has a level of threading of its own, so with any session we assume the highest. */
static bool has_session;

/* The program's copy of a variable, if it has one, is the one in use. */
static void *find_variable(void *handle, const char *name)
{
    void *variable = real_symbol(RTLD_DEFAULT, name);
    return variable ? variable : real_symbol(handle, name);
}

static uint64_t type_size(word type)
{
    int64_t size = 0;
    library.Type_size_x(type, &size);
    return (uint64_t)larger(size, 0);
}

static struct mpi_abi learn_open_mpi(void *handle)
{
    library.type = real_symbol(handle, "PMPI_Type_f2c");
    library.communicator = real_symbol(handle, "PMPI_Comm_f2c");
    library.operation = real_symbol(handle, "PMPI_Op_f2c");
    library.thread_multiple = 3;
    library.cartesian = 1;
    library.distributed_graph = 3;
    library.in_place = 1;
    library.no_op = (word)find_variable(handle, "ompi_mpi_op_no_op");
    library.fortran_in_place = (word)find_variable(handle, "mpi_fortran_in_place_");
    for (size_t i = 0; i < COUNT_OF(open_mpi_types); i++)
        library.common_types[i] = (word)find_variable(handle, open_mpi_types[i]);
    bool is_whole = library.type && library.communicator && library.operation;
    word integer = (word)find_variable(handle, "ompi_mpi_integer");
    return (struct mpi_abi){.family = is_whole ? MPI_FAMILY_OPEN_MPI : MPI_FAMILY_UNKNOWN,
                            .proc_null = -2,
                            .root = -4,
                            .handle_bytes = 8,
                            .world = (word)find_variable(handle, "ompi_mpi_comm_world"),
                            .null = (word)find_variable(handle, "ompi_mpi_comm_null"),
                            .status_bytes = 24,
                            .understands_fortran = !integer || type_size(integer) <= sizeof(int)};
}

static word same_handle(int handle)
{
    return (uint32_t)handle;
}

static struct mpi_abi learn_mpich(void *handle)
{
    library.type = library.communicator = library.operation = same_handle;
    library.thread_multiple = 3;
    library.cartesian = 2;
    library.distributed_graph = 3;
    library.in_place = (word)-1;
    library.no_op = MPICH_NO_OP;
    library.fortran_in_place = (word)find_variable(handle, "MPIR_F08_MPI_IN_PLACE");
    library.mpich_fortran_in_place = find_variable(handle, "MPIR_F_MPI_IN_PLACE");
    return (struct mpi_abi){.family = MPI_FAMILY_MPICH,
                            .proc_null = -1,
                            .root = -3,
                            .handle_bytes = 4,
                            .world = MPICH_WORLD,
                            .null = MPICH_NULL,
                            .status_bytes = 20,
                            .status_ignore = 1,
                            .understands_fortran = true};
}

/* MPI 5's standard ABI. It does not say how Fortran passes MPI_IN_PLACE or ignores a status. */
static struct mpi_abi learn_standard(void *handle)
{
    library.get_elements = real_symbol(handle, "PMPI_Get_elements_x");
    library.test_cancelled = real_symbol(handle, "PMPI_Test_cancelled");
    library.thread_multiple = 4096;
    library.cartesian = 211;
    library.distributed_graph = 213;
    library.in_place = 1;
    library.no_op = STANDARD_NO_OP;
    bool is_whole = library.get_elements && library.test_cancelled;
    return (struct mpi_abi){.family = is_whole ? MPI_FAMILY_STANDARD : MPI_FAMILY_UNKNOWN,
                            .proc_null = -3,
                            .root = -4,
                            .handle_bytes = 8,
                            .world = STANDARD_WORLD,
                            .null = STANDARD_NULL,
                            .status_bytes = 32};
}

uint64_t standard_status_bytes(const void *status, bool may_be_cancelled)
{
    int is_cancelled = 0;
    int64_t bytes = 0;
    if (may_be_cancelled)
        library.test_cancelled(status, &is_cancelled);
    if (!is_cancelled)
        library.get_elements(status, STANDARD_BYTE, &bytes);
    return (uint64_t)larger(bytes, 0);
}

/* Whether the program's MPI library itself defines `marker`. A library that only depends on a known
 * MPI has other handles and constants. */
static bool is_marked(void *handle, const char *marker)
{
    Dl_info of_marker;
    Dl_info of_query;
    return dladdr(real_symbol(handle, marker), &of_marker) &&
           dladdr(library.Comm_rank, &of_query) && of_marker.dli_fbase == of_query.dli_fbase;
}

/* A library with an ABI of its own answers -1. Drafts of the standard ABI had other constants, and
 * lacked MPI_Comm_fromint. */
static bool has_standard_abi(void *handle)
{
    int (*get_version)(int *, int *) = real_symbol(handle, "PMPI_Abi_get_version");
    int major = 0;
    return get_version && is_marked(handle, "PMPI_Comm_fromint") &&
           get_version(&major, &(int){0}) == 0 && major == 1;
}

static struct mpi_abi learn_family(void *handle)
{
    if (has_standard_abi(handle))
        return learn_standard(handle);
    Dl_info info;
    if (!dladdr(library.Comm_rank, &info) || strstr(info.dli_fname, "mpi_abi"))
        return (struct mpi_abi){0}; /* another version of the standard ABI */
    if (is_marked(handle, "ompi_mpi_comm_world"))
        return learn_open_mpi(handle);
    return is_marked(handle, "MPIR_Dup_fn") ? learn_mpich(handle) : (struct mpi_abi){0};
}

static void learn(void *handle, const void *mpi)
{
    static const char *const ignore_names[] = {"MPI_F_STATUS_IGNORE", "MPI_F_STATUSES_IGNORE",
                                               "MPI_F08_STATUS_IGNORE", "MPI_F08_STATUSES_IGNORE"};
#define X(name, ...)                                                                               \
    if (!(library.name = real_symbol(handle, "PMPI_" #name)))                                      \
        return;
    QUERIES(X)
#undef X
    library.has_groups = true;
#define X(name, ...) library.has_groups &= !!(library.name = real_symbol(handle, "PMPI_" #name));
    GROUP_QUERIES(X)
#undef X
    for (size_t i = 0; i < sizeof ignore_names / sizeof *ignore_names; i++)
        library.fortran_status_ignore[i] = find_variable(handle, ignore_names[i]);

    struct mpi_abi found = learn_family(handle);
    int level = library.thread_multiple;
    if (found.family != MPI_FAMILY_UNKNOWN && !has_session)
        library.Query_thread(&level);
    found.is_threaded = level == library.thread_multiple;
    found.understood = found.family == MPI_FAMILY_UNKNOWN ? NULL : mpi;
    found.handle_mask = found.handle_bytes == sizeof(int) ? UINT32_MAX : UINTPTR_MAX;
    mpi_abi = found;
}

bool mpi_abi_learn(const void *mpi)
{
    void *handle = real_library_of(mpi);
    int (*initialized)(int *) = handle ? real_symbol(handle, "PMPI_Initialized") : NULL;
    int is_running = 0;
    if (!initialized || initialized(&is_running) != 0 || !is_running)
        return false;
    learn(handle, mpi);
    if (mpi_abi_understands(mpi, 0)) {
        struct mpi_peers world = handle_peers(mpi_abi.world);
        mpi_abi.world_rank = (unsigned)world.rank;
        mpi_abi.world_size = (unsigned)world.local_size;
    }
    return true;
}

void mpi_abi_learn_from_session(const void *mpi)
{
    has_session = mpi_abi.is_threaded = true;
    void *handle = mpi_abi.family == MPI_FAMILY_UNKNOWN ? real_library_of(mpi) : NULL;
    if (handle)
        learn(handle, mpi);
}

static bool is_fortran(const struct mpi_arguments *arguments)
{
    return arguments->binding & BINDING_FORTRAN;
}

int argument_int(const struct mpi_arguments *arguments, int index)
{
    return is_fortran(arguments) ? *(const int *)arguments->at[index] : (int)arguments->at[index];
}

uint64_t argument_count_at(const struct mpi_arguments *arguments, int index, int element)
{
    const void *counts = (const void *)arguments->at[index];
    return (uint64_t)larger(0, arguments->binding & BINDING_LARGE
                                   ? ((const int64_t *)counts)[element]
                                   : ((const int *)counts)[element]);
}

uint64_t argument_count(const struct mpi_arguments *arguments, int index)
{
    if (is_fortran(arguments))
        return argument_count_at(arguments, index, 0);
    word count = arguments->at[index];
    return (uint64_t)larger(0, arguments->binding & BINDING_LARGE ? (int64_t)count : (int)count);
}

static word handle_at(const struct mpi_arguments *arguments, int index, int element,
                      from_fortran *convert)
{
    const void *handles = (const void *)arguments->at[index];
    if (is_fortran(arguments) || mpi_abi.handle_bytes == sizeof(int))
        return convert(((const int *)handles)[element]);
    return ((const word *)handles)[element];
}

static word handle_of(const struct mpi_arguments *arguments, int index, from_fortran *convert)
{
    if (is_fortran(arguments))
        return handle_at(arguments, index, 0, convert);
    return arguments->at[index] & mpi_abi.handle_mask;
}

uint64_t handle_type_size(word type)
{
    type &= mpi_abi.handle_mask;
    if (!mpi_abi.is_threaded || handle_type_is_predefined(type))
        return type_size(type);
    if (!handle_hold(type)) {
        process_set_flag(SPOOL_BYTES_MISSED);
        return 0;
    }
    uint64_t size = type_size(type);
    handle_release(type);
    return size;
}

bool handle_type_is_predefined(word type)
{
    /* The top byte of MPICH's handles gives their kind, and this one is "built-in datatype". */
    if (mpi_abi.family == MPI_FAMILY_MPICH)
        return (uint32_t)type >> 24 == 0x4c;
    for (size_t i = 0; mpi_abi.family == MPI_FAMILY_OPEN_MPI && i < COUNT_OF(open_mpi_types); i++)
        if (type == library.common_types[i])
            return true;
    return false;
}

uint64_t argument_type_size(const struct mpi_arguments *arguments, int index)
{
    return handle_type_size(handle_of(arguments, index, library.type));
}

uint64_t argument_type_size_at(const struct mpi_arguments *arguments, int index, int element)
{
    return handle_type_size(handle_at(arguments, index, element, library.type));
}

bool argument_is_no_op(const struct mpi_arguments *arguments, int index)
{
    return handle_of(arguments, index, library.operation) == library.no_op;
}

bool argument_is_in_place(const struct mpi_arguments *arguments, int index)
{
    word buffer = arguments->at[index];
    if (!is_fortran(arguments))
        return buffer == library.in_place;
    if (arguments->binding & BINDING_DESCRIPTOR)
        buffer = *(const word *)buffer;
    return buffer &&
           (buffer == library.fortran_in_place ||
            (library.mpich_fortran_in_place && buffer == *library.mpich_fortran_in_place));
}

bool argument_ignores_status(const struct mpi_arguments *arguments, int index)
{
    word status = arguments->at[index];
    if (!is_fortran(arguments))
        return status == mpi_abi.status_ignore;
    for (size_t i = 0; i < sizeof library.fortran_status_ignore / sizeof(word *); i++)
        if (library.fortran_status_ignore[i] && status == *library.fortran_status_ignore[i])
            return true;
    return false;
}

word argument_communicator(const struct mpi_arguments *arguments, int index)
{
    return handle_of(arguments, index, library.communicator);
}

word argument_communicator_at(const struct mpi_arguments *arguments, int index)
{
    return handle_at(arguments, index, 0, library.communicator);
}

word argument_type_at(const struct mpi_arguments *arguments, int index)
{
    return handle_at(arguments, index, 0, library.type);
}

int handle_world_rank(word communicator, int rank)
{
    int is_inter = 0;
    int answer = -1;
    word group = 0; /* MPICH fills in the low half */
    word world = 0;
    if (!library.has_groups || library.Comm_test_inter(communicator, &is_inter) != 0 ||
        (is_inter ? library.Comm_remote_group : library.Comm_group)(communicator, &group) != 0)
        return -1;
    if (library.Comm_group(mpi_abi.world, &world) == 0) {
        if (group == world)
            answer = rank;
        else
            library.Group_translate_ranks(group, 1, &rank, world, &answer);
        library.Group_free(&world);
    }
    library.Group_free(&group);
    return answer;
}

struct mpi_peers argument_peers(const struct mpi_arguments *arguments, int index)
{
    return handle_peers(argument_communicator(arguments, index));
}

struct mpi_peers handle_peers(word communicator)
{
    struct mpi_peers peers = {0};
    int is_inter = 0;
    library.Comm_test_inter(communicator, &is_inter);
    library.Comm_rank(communicator, &peers.rank);
    library.Comm_size(communicator, &peers.local_size);
    peers.is_inter = is_inter;
    peers.sources = peers.local_size;
    if (is_inter)
        library.Comm_remote_size(communicator, &peers.sources);
    peers.destinations = peers.sources;
    return peers;
}

struct mpi_peers argument_neighbors(const struct mpi_arguments *arguments, int index)
{
    word communicator = handle_of(arguments, index, library.communicator);
    struct mpi_peers peers = {0};
    int topology = 0;
    library.Topo_test(communicator, &topology);
    if (topology == library.distributed_graph) {
        library.Dist_graph_neighbors_count(communicator, &peers.sources, &peers.destinations,
                                           &(int){0});
        return peers;
    }
    if (topology == library.cartesian) {
        library.Cartdim_get(communicator, &peers.sources);
        peers.sources *= 2;
    } else {
        library.Comm_rank(communicator, &peers.rank);
        library.Graph_neighbors_count(communicator, peers.rank, &peers.sources);
    }
    peers.destinations = peers.sources;
    return peers;
}
