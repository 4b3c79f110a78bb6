/* HTTP, by libmicrohttpd: every request passes the guard, and then goes to its route. */
#ifndef REPORTS_SERVE_HTTP_H
#define REPORTS_SERVE_HTTP_H

#include "reports/serve/guard.h"

/* Returns a socket on the guard's address. A `*port` of 0 becomes a free one. */
int http_listen(const struct guard *guard, unsigned *port, struct error *error);

/* Serves on threads of its own until the process ends. */
int http_serve(int listener, struct guard *guard, struct error *error);

#endif
