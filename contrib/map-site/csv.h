/* /v1/usage.csv. It is read from the database a few rows at a time, so an export of any length
 * takes little memory and holds no page up. */
#ifndef MAP_SITE_CSV_H
#define MAP_SITE_CSV_H

#include <sys/types.h>

#include "contrib/map-site/site.h"

struct csv;

/* The query's `by` picks the table, and its `days` the period. */
struct csv *csv_start(struct site *site, json_t *query, struct error *error);

/* 0 at the end, and -1 on failure. */
ssize_t csv_read(struct csv *csv, char *bytes, size_t size);

/* Takes NULL too. */
void csv_end(struct csv *csv);

#endif
