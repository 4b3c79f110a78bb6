/* What a reader should know before trusting the figures. */
#ifndef MERGE_NOTES_H
#define MERGE_NOTES_H

#include "merge/outcome.h"
#include "merge/stacks.h"

/* Adds the notes on missing ranks, endings, limits that were met, and binaries. */
void notes_add_findings(struct digest *digest, const struct outcome *outcome,
                        const struct stacks *stacks);

#endif
