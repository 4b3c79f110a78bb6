/* What each request is answered with, apart from how HTTP carries it. */
#ifndef MAP_SITE_ROUTES_H
#define MAP_SITE_ROUTES_H

#include <stdio.h>

#include "contrib/map-site/csv.h"
#include "contrib/map-site/site.h"

struct request {
    const char *method;
    const char *path;
    const char *body;
    const char *address; /* the client's */
    json_t *query;       /* of strings; NULL if it was not UTF-8 */
    bool is_admin;
    bool is_too_large;
};

struct response {
    enum http_status status;
    const char *type;
    FILE *body;
    struct csv *download; /* in place of the body, or NULL */
    bool asks_for_token;
    char allowed[32]; /* the path's methods, with HTTP_BAD_METHOD */
};

/* For any thread. `response` starts with only its `body` open. */
void routes_answer(struct site *site, const struct request *request, struct response *response);

#endif
