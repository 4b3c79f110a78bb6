/* What can be read: the two pages, and the JSON. */
#ifndef MAP_SITE_VIEWS_H
#define MAP_SITE_VIEWS_H

#include <stdio.h>

#include "contrib/map-site/fields.h"
#include "contrib/map-site/site.h"

/* Runs within a transaction of the reader's. It may add to `query`. */
typedef void site_view(struct site *site, json_t *query, FILE *out);

site_view view_status_page, view_status, view_style, view_script;
site_view view_admin_page, view_leases, view_reports;

/* The query of the admin's views, and a check of what fields cannot say. */
extern const struct field view_fields[];
int view_check(json_t *query, struct error *error);

/* Prints and frees an answer, with the member that says who gave it. */
void view_print_json(json_t *answer, FILE *out);

#endif
