/* Who may talk to the server. The token is a segment of every path, so the page's relative URLs
 * carry it, under any prefix and through any tunnel. It is in no cookie, which a browser would
 * offer to every port of the host, and in no argument or variable, which others could read. */
#ifndef REPORTS_SERVE_GUARD_H
#define REPORTS_SERVE_GUARD_H

#include <stdbool.h>

#include "common/error.h"
#include "reports/serve/location.h"

enum {
    TOKEN_LENGTH = 32
};

struct guard {
    char token[TOKEN_LENGTH + 1];
    const char *address;           /* that the server listens on */
    char proxy_origin[HOST_BYTES]; /* "https://NAME[:PORT]", or "" */
};

/* The bytes of a URL before its path. 0 unless it is a plain http or https URL. */
size_t guard_origin_length(const char *url);

/* `proxy` is the URL under which a proxy shows the server, or NULL. */
int guard_create(struct guard *guard, const char *address, const char *proxy, struct error *error);

/* What follows the token in a path: "" or "/...". NULL if it has none. */
const char *guard_route(const struct guard *guard, const char *path);

/* These take a request's headers, which are NULL where absent. The first defeats DNS rebinding, and
 * allows any port, since a tunnel may have another. */
bool guard_allows_host(const struct guard *guard, const char *host);
bool guard_allows_origin(const struct guard *guard, const char *origin, const char *host,
                         const char *fetch_site);

#endif
