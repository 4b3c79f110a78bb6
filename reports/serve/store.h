/* What the viewer remembers, in $XDG_CONFIG_HOME/map-profile or ~/.config/map-profile. Each shelf
 * is a file with one JSON object, oldest member first. A full shelf forgets its oldest. */
#ifndef REPORTS_SERVE_STORE_H
#define REPORTS_SERVE_STORE_H

#include <jansson.h>

#include "common/error.h"

enum shelf {
    SHELF_RECENT,   /* location: when it was opened */
    SHELF_HOSTS,    /* host: its install directory */
    SHELF_SETTINGS, /* the page's own */
    SHELF_COUNT
};

/* Empty if the file is missing or damaged. */
json_t *store_read(enum shelf shelf);

/* Sets a member, or removes it if `value` is NULL. `value` stays the caller's. */
int store_put(enum shelf shelf, const char *key, json_t *value, struct error *error);

#endif
