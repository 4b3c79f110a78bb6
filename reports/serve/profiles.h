/* From locations, here or remote, to what the page shows. Any thread may call these. */
#ifndef REPORTS_SERVE_PROFILES_H
#define REPORTS_SERVE_PROFILES_H

#include <stddef.h>

#include "reports/serve/location.h"

/* Checks that each is a profile, and that they are two files; makes their paths absolute. Either
 * may be NULL. One file named twice fails with EEXIST. If their payload is asked for next, it is
 * ready. */
int profiles_check(struct location *current, struct location *baseline, struct error *error);

/* As viewer_payload(). The files join the recent ones. */
char *profiles_payload(struct location *current, struct location *baseline, size_t *size,
                       struct error *error);

#endif
