/* Seats and tokens. A lease holds one seat, and a token for each tasks_per_token tasks. Leases that
 * lie within another, as a batch script's steps do, first use what that one holds: a family has the
 * greater of its head's holding and the sum of the others'. */
#ifndef MAP_SITE_LEASES_H
#define MAP_SITE_LEASES_H

#include "contrib/map-site/fields.h"
#include "contrib/map-site/site.h"

extern const struct field lease_fields[];

/* Taking a lease that one has already renews it. The other two need only `id`. */
site_action lease_take, lease_renew, lease_release;

/* Within a transaction of the writer's. */
void leases_resume(struct site *site);
void leases_tick(struct site *site);

#endif
