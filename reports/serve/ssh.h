/* One session of the user's own ssh, with `map --answer-viewer` at its far end. Whatever comes back
 * is untrusted: every read has a bound and a time limit. One thread at a time may use a session. */
#ifndef REPORTS_SERVE_SSH_H
#define REPORTS_SERVE_SSH_H

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "common/error.h"
#include "reports/serve/location.h"

struct ssh {
    pid_t process; /* 0 when closed, as it is after any failure */
    int line;      /* its standard input and output */
    int remarks;   /* its standard error; -1 after the end */
    unsigned remarks_shown;
    char remark[512]; /* the last line of them */
    size_t remark_length;
    char host[HOST_BYTES];
    char release[32];
};

/* `directory` is the remote prefix, or "" to look on the remote PATH. */
int ssh_open(struct ssh *ssh, const char *host, const char *directory, struct error *error);
void ssh_close(struct ssh *ssh);

/* False, and closed, if the session has ended since it was last used. */
bool ssh_is_alive(struct ssh *ssh);

/* Sends one line of JSON, and returns the object that answers it. */
json_t *ssh_ask(struct ssh *ssh, const json_t *question, struct error *error);

/* Moves the bytes that follow an answer into a file. */
int ssh_receive(struct ssh *ssh, int fd, uint64_t bytes, struct error *error);

/* Makes every wait, in any thread, fail from now on. */
void ssh_give_up(void);

#endif
