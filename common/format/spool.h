/* The spool: one file for each process image, written through a shared mapping and valid at every
 * instant. It is one `struct spool`, in the byte order of the node. The file is sparse, so read
 * the parts in use with pread(); mapping it would fill the holes on tmpfs.
 *
 * An entry is whole before the count that covers it grows. The timeline and the cells are each
 * kept twice: a fold builds the spare copy, then switches to it in one store. A reader of a live
 * spool reads the header and the two `current` fields again afterwards, and retries if a fold or a
 * window restart came between. A kill loses the time not yet charged, normally under 50 ms. */
#ifndef COMMON_FORMAT_SPOOL_H
#define COMMON_FORMAT_SPOOL_H

#include <stdint.h>

#include "common/format/spool_ending.h"
#include "common/format/spool_gpu.h"
#include "common/format/spool_heap.h"
#include "common/format/spool_marks.h"
#include "common/format/spool_names.h"
#include "common/format/spool_sections.h"
#include "common/format/spool_snapshots.h"
#include "common/format/spool_threads.h"
#include "common/format/spool_traffic.h"
#include "common/format/spool_waits.h"

#define SPOOL_MAGIC "MAPSPOOL"
#define PACK_MAGIC "MAP-PACK"
#define SPOOL_VERSION 2
#define SPOOL_SUFFIX ".spool" /* named PID-NANOSECONDS.spool; until its header is whole, .new */

enum {
    SPOOL_SLOTS = 1024,
    SPOOL_ACTIVITIES = 12, /* room for `enum activity`; entries past ACTIVITY_COUNT are zero */
    SPOOL_METRICS = 24,    /* room for `enum metric` */
    SPOOL_CALLS = 512,
    SPOOL_MODULES = 1024,
    SPOOL_PATH_BYTES = 128 * 1024,
    SPOOL_NODES = 96 * 1024,
    SPOOL_CELLS = 96 * 1024,
    SPOOL_STACK_FRAMES = 512, /* the innermost are kept */
    SPOOL_BUILD_ID_BYTES = 32,
    SPOOL_FILES = 128,
    SPOOL_SIZE_BINS = 42,
    SPOOL_CPUS = 1024,
    SPOOL_STREAMS = 2, /* standard output and error */
    SPOOL_OUTPUT_PART = 16 * 1024,
};

#define SPOOL_FIRST_SLOT_NS 20000000 /* slots are this wide, times a power of two */

/* What started this process and gave it its rank. */
enum spool_launcher {
    LAUNCHER_NONE,  /* started by a script or a shell, and taken as rank 0 of 1 */
    LAUNCHER_SLURM, /* a task of an srun step, or its descendant */
    LAUNCHER_MPIRUN /* a rank of the mpirun or mpiexec named by `launch_id`, or its descendant */
};

enum spool_mpi_state {
    MPI_STATE_UNUSED,
    MPI_STATE_STARTING, /* inside MPI_Init; the window still runs from the start of the process */
    MPI_STATE_RUNNING,
    MPI_STATE_FINALIZING,
    MPI_STATE_FINALIZED,
    /* In these two, no MPI_Init was seen, so the window is the whole process. */
    MPI_STATE_SESSIONS,
    MPI_STATE_STATIC /* linked in, or seen from outside: stacks give time, but no calls or bytes */
};

enum spool_mpi_family {
    MPI_FAMILY_UNKNOWN, /* calls and time are recorded, bytes are not */
    MPI_FAMILY_OPEN_MPI,
    MPI_FAMILY_MPICH,
    MPI_FAMILY_STANDARD /* any library with MPI 5's standard ABI */
};

enum spool_flag {
    SPOOL_IS_TASK = 1 << 0,       /* the process that the launcher started: see ENV_TASK_PID */
    SPOOL_STORAGE_FULL = 1 << 1,  /* the file system filled up, and recording stopped there */
    SPOOL_NODES_FULL = 1 << 2,    /* the stack table filled up, so new stacks lost inner frames */
    SPOOL_MODULES_FULL = 1 << 3,  /* some libraries have no names */
    SPOOL_THREADS_FULL = 1 << 4,  /* some threads were not sampled */
    SPOOL_BYTES_MISSED = 1 << 5,  /* some MPI bytes, or their destinations, were not counted */
    SPOOL_WAS_PAUSED = 1 << 6,    /* the user chose a part of the run; pauses are left out */
    SPOOL_WAS_CUT_OFF = 1 << 7,   /* ENV_STOP_AFTER ended the window */
    SPOOL_WAS_LEFT = 1 << 8,      /* the sampler stopped early, because it would have done harm */
    SPOOL_WAS_FORKED = 1 << 9,    /* a child that goes on with its parent's program, without exec */
    SPOOL_MAIN_LEFT = 1 << 10,    /* the main thread ended, and other threads ran on */
    SPOOL_WAS_REAPED = 1 << 11,   /* `seen_ns` is when it was waited for */
    SPOOL_CRASH_SEEN = 1 << 12,   /* `last_node` is where a thread crashed */
    SPOOL_WAS_STOPPED = 1 << 20,  /* it was running when --stop-after ended its rank */
    SPOOL_FROM_OUTSIDE = 1 << 22, /* the outside sampler wrote it */
    SPOOL_HAS_NO_STACKS = 1 << 23 /* the kernel gave that sampler no perf event */
};

/* Why the hardware counters or the energy meters were not read. */
enum spool_absence {
    ABSENCE_NONE,
    ABSENCE_TOO_SHORT,   /* the process ended before they were first read */
    ABSENCE_NOT_OFFERED, /* the host has no such counter */
    ABSENCE_FORBIDDEN,   /* the host has it, but this user may not read it */
    ABSENCE_IN_USE,      /* the program uses PAPI or LIKWID, and we leave the counters to it */
    ABSENCE_SWITCHED_OFF,
    ABSENCE_OTHER_RANK, /* only the first rank of each host reads the host's meters */
    ABSENCE_OUTSIDE,    /* the outside sampler reads neither */
    ABSENCE_COUNT
};

/* Strings end in NUL and are cut to fit. They are bytes, not necessarily UTF-8. */
struct spool_header {
    char magic[8];
    uint32_t version;
    uint32_t flags;

    uint32_t launcher;
    uint32_t rank;
    uint32_t rank_count;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t mpi_state;
    uint32_t mpi_family;
    uint32_t ending;
    int32_t exit_status;
    uint32_t threads; /* the most main and worker threads that were alive at once */

    uint32_t call_count;
    uint32_t module_count;
    uint32_t path_bytes;
    uint32_t node_count;
    uint32_t last_node; /* the main thread's latest stack node, even inside MPI_Finalize */
    uint32_t allowed_cpus;

    /* The window is the part of the run that is recorded: from MPI_Init's return to MPI_Finalize,
     * or the whole process if it does not use MPI. */
    uint64_t process_start_ns; /* since the epoch */
    uint64_t window_start_ns;  /* since the epoch */
    uint64_t window_ns;        /* its length so far: the time charged to the main thread */
    uint64_t process_cpu_ns;   /* see spool_threads.h for this, and for `children_cpu_ns` */
    uint64_t interval_ns;      /* the sampling interval at the start */
    uint64_t samples;
    uint64_t samples_dropped;   /* a dropped sample's time goes to the next sample */
    uint64_t samples_truncated; /* stacks that stop short of the thread's first frame */
    uint64_t own_ns;            /* CPU time of the sampler's thread, and of its signals */
    uint64_t peak_rss_bytes;
    uint64_t metrics_present;  /* a bit for each `enum metric` that was read */
    uint32_t openmp_threads;   /* the largest team seen, with the main thread; 0 without OpenMP */
    uint32_t cpus_per_task;    /* as Slurm allotted them; 0 if unknown */
    uint32_t counters_absence; /* for the hardware counters */
    uint32_t energy_absence;
    uint64_t main_queued_ns;  /* how long the main thread waited for a CPU */
    uint64_t children_cpu_ns; /* the kernel's total for the children that it has waited for */
    uint32_t thread_count;
    uint32_t unsampled_count;
    uint32_t named_frame_count;
    uint32_t name_bytes;
    uint64_t seen_ns;            /* since the epoch: its last update, or when it was waited for */
    uint64_t stopped_ns;         /* how long it was stopped within the window, as by SIGSTOP */
    uint64_t memory_limit_bytes; /* the job's on this node, added before packing; or 0 */
    uint64_t reserved[7];        /* zeros. The header's size never changes. */

    char host[128];
    char launch_id[128];
    char executable[4096]; /* /proc/self/exe */
    char directory[4096];  /* the working directory at the start */
    char command[4096];    /* argv, each argument followed by NUL */
    uint64_t command_bytes;
};

enum spool_call_flag {
    CALL_IS_MPI = 1 << 0,      /* belongs in `mpi_calls`; otherwise a C library call */
    CALL_IS_METADATA = 1 << 1, /* I/O that moves no data: open, close, stat, seek and the like */
    CALL_IS_GPU = 1 << 2       /* of CUDA or HIP */
};

/* A wrapped function. Its index means nothing outside this spool: match by name. */
struct spool_call {
    char name[38];
    uint8_t activity;
    uint8_t flags;
};

/* For I/O, MPI-IO included, "sent" is written and "received" is read. */
struct spool_call_counts {
    uint64_t calls;
    uint64_t bytes_sent;
    uint64_t bytes_received;
};

/* The operations that have a histogram of sizes. Bin 0 counts sizes of 0, and bin n those from
 * 2^(n-1) to 2^n - 1; the last bin takes the rest. */
enum size_kind {
    SIZES_MPI_P2P,        /* each message sent and each one-sided transfer */
    SIZES_MPI_COLLECTIVE, /* each collective with data: its larger buffer */
    SIZES_READ,           /* each call as the program made it, so before stdio's buffer */
    SIZES_WRITE,
    SIZE_KIND_COUNT
};

/* A path, cut at the front to fit; or "[stdout]", "[pipe]", "[socket]" and the like. Entry 0 is
 * "[other files]": when the table is full, the least used closed file is added to it. An entry
 * with an empty path is free. Under MPI-IO, counts are of the calls that MPI made for this rank. */
struct spool_file {
    char path[248];
    uint64_t ns; /* the main thread's time in calls on it */
};

struct spool_file_counts {
    uint64_t reads;
    uint64_t writes;
    uint64_t bytes_read;
    uint64_t bytes_written;
};

struct spool_counts {
    struct spool_call_counts call[SPOOL_CALLS];
    uint64_t sizes[SIZE_KIND_COUNT][SPOOL_SIZE_BINS];
    struct spool_file_counts file[SPOOL_FILES];
};

/* CPU use, indexed by the kernel's CPU number. Helper threads are left out. */
struct spool_cpus {
    uint64_t allowed[SPOOL_CPUS / 64]; /* a bit for each CPU that some thread may run on */
    uint64_t demand_ns[SPOOL_CPUS];    /* how long threads ran there, or waited for their turn */
};

/* The first bytes of a stream are in `head`. A later byte n is in `tail`, at n modulo its size.
 * `bytes` grows before the copy, so after a kill the last few bytes can be stale. */
struct spool_output {
    uint64_t bytes;
    char head[SPOOL_OUTPUT_PART];
    char tail[SPOOL_OUTPUT_PART];
};

/* An executable or library, listed once even if it was loaded again. Entry 0 is the executable. */
struct spool_module {
    uint32_t path; /* an offset into `paths`: absolute, or "[vdso]" */
    uint32_t build_id_bytes;
    uint8_t build_id[SPOOL_BUILD_ID_BYTES];
    uint64_t file_bytes; /* with `modified_ns`, identifies a file without a build id; 0: unknown */
    uint64_t modified_ns;
};

enum frame_kind {
    FRAME_ROOT,      /* node 0 only */
    FRAME_RETURN,    /* a return address: the call is the instruction before it */
    FRAME_SAMPLED,   /* where a sample landed: normally just after the instruction that was slow */
    FRAME_EXACT,     /* an address to take as it is, such as a thread's start routine */
    FRAME_CALL,      /* a wrapped function, always a leaf; `address` is its index in `calls` */
    FRAME_UNKNOWN,   /* code outside every module: see spool_unknown_address() */
    FRAME_TRUNCATED, /* stands for the outer frames that could not be found */
    FRAME_UNSAMPLED, /* time that no sample saw, always a leaf */
    FRAME_THREAD,    /* only beneath the root; `address` is its index in `threads` */
    FRAME_NAMED,     /* `address` is its index in `named_frames` */
    FRAME_REGION,    /* beneath a thread or a region; `address` is its index in `marks.regions` */
    FRAME_KIND_COUNT
};

/* A stack node: one frame in the tree of stacks. Its parent, the caller, has a lower index. */
struct spool_node {
    uint32_t parent;
    uint32_t address; /* the virtual address in the module's ELF file, as libdw takes it */
    uint16_t module;  /* for RETURN, SAMPLED and EXACT */
    uint16_t kind;
};

/* A FRAME_UNKNOWN node keeps the 48 bits of its address in the process in `module` and `address`,
 * so that the runtime which made the code can name it. 0 if it was not kept. */
static inline uint64_t spool_unknown_address(const struct spool_node *node)
{
    return (uint64_t)node->module << 32 | node->address;
}

/* Wall time spent with `node` as the innermost frame, somewhere within the 2^level slots of
 * SPOOL_FIRST_SLOT_NS that begin at slot `index << level` of the window. When the table fills, the
 * cells with the least time move up a level and merge with their neighbours. The others keep their
 * resolution, and every total stays exact. */
struct spool_cell {
    uint64_t ns : 58;
    uint64_t level : 6;
    uint32_t node : 20;
    uint32_t activity : 4;
    uint32_t thread_class : 2;
    uint32_t unused : 6;
    uint32_t index;
};

struct spool_cells {
    uint64_t count;
    struct spool_cell cell[SPOOL_CELLS];
};

struct spool_slot {
    uint64_t activity_ns[SPOOL_ACTIVITIES]; /* the main thread; they add up to the slot's width */
    uint64_t metric[SPOOL_METRICS];
};

struct spool_timeline {
    uint32_t level; /* slots are SPOOL_FIRST_SLOT_NS << level wide */
    uint32_t count;
    struct spool_slot slot[SPOOL_SLOTS];
};

/* Take totals from the cells. The timeline has the same totals, unless a kill fell between the
 * writes to the one and to the other. */
struct spool {
    struct spool_header header;
    struct spool_section directory[SPOOL_DIRECTORY_ENTRIES];
    char metric_names[SPOOL_METRICS][32]; /* what each of a slot's metrics is */
    uint32_t current_timeline; /* counts switches; its lowest bit picks the copy in use */
    uint32_t current_cells;    /* likewise */
    struct spool_call calls[SPOOL_CALLS];
    struct spool_counts counts[2]; /* the main thread's, then the other threads': add them */
    struct spool_file files[SPOOL_FILES];
    struct spool_cpus cpus;
    struct spool_output outputs[SPOOL_STREAMS];
    struct spool_gpu gpu;
    struct spool_thread threads[SPOOL_THREADS];
    struct spool_unsampled unsampled[SPOOL_UNSAMPLED];
    struct spool_waits waits;
    struct spool_module modules[SPOOL_MODULES];
    char paths[SPOOL_PATH_BYTES];
    struct spool_node nodes[SPOOL_NODES];
    struct spool_timeline timelines[2];
    struct spool_cells cells[2];
    struct spool_gpu_tables gpu_tables;
    uint64_t
        node_cpu_ns[SPOOL_NODES]; /* running time within the window, with that node innermost */
    struct spool_snapshots snapshots;
    struct spool_named_frame named_frames[SPOOL_NAMED_FRAMES];
    char names[SPOOL_NAME_BYTES];
    struct spool_traffic traffic;
    struct spool_heap heap;
    struct spool_marks marks;
    struct spool_steps steps;
};

/* Stores a count or a `current` field, after everything that it covers. The fence keeps later
 * writes, such as those to the copy that has just become the spare, from being seen before it. */
#define SPOOL_PUBLISH(variable, value)                                                             \
    (__atomic_store_n(&(variable), value, __ATOMIC_RELEASE),                                       \
     __atomic_thread_fence(__ATOMIC_RELEASE))

#endif
