/* Storing summaries, and keeping the running totals that schema.sql describes. */
#ifndef MAP_SITE_SUMMARIES_H
#define MAP_SITE_SUMMARIES_H

#include "contrib/map-site/fields.h"
#include "contrib/map-site/site.h"

extern const struct field summary_fields[];

/* Of a user's summaries with one id, it keeps the first of the highest revision. */
site_action summary_store;

/* Within a transaction of the writer's. Ageing goes by bounded steps: false if more is to do. */
void summaries_resume(struct site *site);
bool summaries_age(struct site *site);

#endif
