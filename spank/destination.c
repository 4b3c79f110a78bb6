/* Where a run's files go. Runs as the user, in srun or in a batch script's task. */
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/files.h"
#include "common/ticket.h"
#include "spank/plugin.h"

int destination_choose(char staging[PATH_MAX], const char *output, const char *step_directory,
                       const char *home, struct error *error)
{
    char parent[PATH_MAX], directory[PATH_MAX];
    const char *choices[] = {output && *output ? path_parent(parent, output) : NULL, step_directory,
                             ".", home};
    bool passed_over = false;
    for (size_t i = 0; i < sizeof choices / sizeof *choices; i++) {
        if (!choices[i] || !*choices[i])
            continue;
        bool exists = realpath(choices[i], directory) != NULL;
        if (exists && access(directory, W_OK | X_OK) == 0) {
            if (passed_over)
                message("%s; the profile goes to %s", error->text, directory);
            return staging_path_new(staging, directory, error);
        }
        if (!passed_over)
            error_set(error, errno, "cannot write in %s: %m", exists ? directory : choices[i]);
        passed_over = true;
    }
    /* The data then waits on the nodes, which say how to finish it. */
    return realpath(".", directory) ? staging_path_new(staging, directory, error) : -1;
}
