/* files.h for another host. A session stays open, so that the user logs in once. A profile is
 * fetched whole and read here, as any stranger's file is. Any thread may call these. */
#ifndef REPORTS_SERVE_REMOTE_H
#define REPORTS_SERVE_REMOTE_H

#include "reports/serve/files.h"
#include "reports/serve/location.h"

/* For this process, the install directory of a host that has none saved, or in place of it. */
void remote_set_directory(const char *host, const char *directory);

json_t *remote_list(const struct location *location, struct error *error);

/* With `fetch`, found->fd is a nameless copy; without, it is -1. */
int remote_find_profile(struct found_profile *found, const struct location *location, bool fetch,
                        struct error *error);

/* Logs in afresh. Returns {release}. */
json_t *remote_test(const char *host, const char *directory, struct error *error);

/* Ends every session, and makes calls that are waiting fail. */
void remote_end(void);

#endif
