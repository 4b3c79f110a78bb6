/* What the server answers, once the guard has let a request in. */
#ifndef REPORTS_SERVE_ROUTES_H
#define REPORTS_SERVE_ROUTES_H

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

struct reply {
    const char *type;
    char *body; /* to be freed */
    size_t size;
    bool is_page;
    uint64_t offset; /* of a run's output */
};

/* `arguments` is an object: a GET's query, or a POST's body. */
typedef int route_handler(json_t *arguments, struct reply *reply, struct error *error);

/* NULL if there is none. */
route_handler *route_find(const char *method, const char *path);

/* What the page opens first: {file or browse, baseline}. Taken over, before any request. */
void routes_set_start(json_t *start);

#endif
