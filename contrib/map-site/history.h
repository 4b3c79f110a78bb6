#ifndef MAP_SITE_HISTORY_H
#define MAP_SITE_HISTORY_H

#include "contrib/map-site/site.h"

/* Puts in `page` what pages/use.html shows: a meter and a chart each for seats and tokens, over the
 * last `days`, or over all that is kept if that is 0. Counts only. */
void history_describe(struct site *site, long long days, json_t *page);

#endif
