/* A node's part: its spools become packs in the staging directory. */
#ifndef FINISH_DELIVER_H
#define FINISH_DELIVER_H

#include "common/ticket.h"

/* A ticket takes this suffix once its packs are in place. It then stays on the node until the job
 * ends, as the way to the staging directory should the launcher die before merging. */
#define DELIVERED_SUFFIX ".delivered" TICKET_SUFFIX

/* Packs the ticket's spools, unless that has been done, and removes them. On failure they stay,
 * and the error says how to finish. */
int deliver(const char *ticket_path, const struct ticket *ticket, struct error *error);

#endif
