/* The one door out of root, and the only place where the plugin starts a process. */
#ifndef SPANK_DOOR_H
#define SPANK_DOOR_H

#include <sys/types.h>

#include "common/error.h"

struct identity {
    uid_t uid;
    gid_t gid;
    const gid_t *groups; /* NULL: those of the user's account */
    int group_count;
};

/* Runs map-finish as `user`, with a fixed environment and no descriptor but stderr. If it is
 * killed it is started once more. Returns within about `seconds`, whatever the helper does: 0 if it
 * ran to its end, as it then has said what there is to say. */
int door_run_helper(const struct identity *user, const char *const *arguments, unsigned seconds,
                    struct error *error);

/* A helper that runs beside its caller, and reads `line` on descriptor 3. Only srun has one. */
struct companion {
    pid_t pid; /* 0 if there is none */
    int line;
};
void door_start_companion(struct companion *companion, const struct identity *user,
                          const char *const *arguments);

/* Sends it a byte, and gives it a second to end. */
void door_dismiss_companion(struct companion *companion);

/* Starts map-post as the caller, which is never a daemon of root's. Returns its socket, or -1. */
int door_start_post_helper(void);

#endif
