/* What the site is told about a run: figures of its report, and the names of the job and the
 * program. Advice goes by its rule's name alone, since its text can quote paths and functions. */
#ifndef REPORTS_POST_SUMMARY_H
#define REPORTS_POST_SUMMARY_H

#include <stddef.h>

#include "common/site_link.h"
#include "reports/report.h"

/* Puts the summary in the outbox. The site keeps, of those with one `id`, the highest `revision`.
 */
int summary_queue(const struct report *report, const struct site_link *link, const char *id,
                  size_t revision, struct error *error);

#endif
