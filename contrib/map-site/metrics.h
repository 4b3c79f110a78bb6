/* Prometheus's text format. Anyone may read it, so no label names a user or a job. */
#ifndef MAP_SITE_METRICS_H
#define MAP_SITE_METRICS_H

#include "contrib/map-site/views.h"

site_view metrics_print;

/* For any thread. */
void metrics_count_response(enum http_status status);

#endif
