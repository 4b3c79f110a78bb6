/* The variables through which whoever preloads the sampler talks to it. */
#ifndef COMMON_ENVIRONMENT_H
#define COMMON_ENVIRONMENT_H

#define SAMPLER_LIBRARY_NAME "libmap-sampler.so"

/* An existing directory of the user's, on node-local storage. Without it the sampler is off. */
#define ENV_SPOOL_DIRECTORY "MAP_SPOOL_DIRECTORY"

/* The process id of the task itself, which keeps its spool however briefly it runs. */
#define ENV_TASK_PID "MAP_TASK_PID"

/* Set by the sampler in mpirun and mpiexec, and the same in every rank of that launch. */
#define ENV_LAUNCH_ID "MAP_LAUNCH_ID"

/* Whole milliseconds. Public; FORGE_ and ALLINEA_ may stand for MAP_. */
#define ENV_INTERVAL "MAP_SAMPLER_INTERVAL"
#define INTERVAL_MS_DEFAULT 4
#define INTERVAL_MS_MIN 1
#define INTERVAL_MS_MAX 10000

#endif
