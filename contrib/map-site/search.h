#ifndef MAP_SITE_SEARCH_H
#define MAP_SITE_SEARCH_H

#include "contrib/map-site/database.h"

/* Finds summaries, latest first. The query's `job`, `application`, `user` and `account` must be
 * equal, and its `q` lie within any of the texts. One call looks at a bounded number of summaries.
 * Puts `reports` in `result`, and `next`: the `before` that goes on, or null at the end. */
void search_reports(struct database *database, json_t *query, json_t *result);

#endif
