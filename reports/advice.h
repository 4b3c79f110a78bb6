/* The rules of advice. Each lives in the advice_*.c file of its subject, and claims only seconds
 * that no other rule claims. */
#ifndef REPORTS_ADVICE_H
#define REPORTS_ADVICE_H

#include "reports/figures.h"
#include "reports/place.h"

struct advice {
    const char *text; /* the evidence, the place and the remedy; NULL if the rule does not apply */
    double seconds;   /* of the run's wall time, so for one rank and not summed over them */
    struct code_site site;
    bool is_warning; /* shown however few seconds it saves */
};

/* X(name): advice_NAME() applies the rule. Equal savings are shown in this order. */
#define ADVICE_RULES(X)                                                                            \
    X(load_imbalance)                                                                              \
    X(unoptimised_build)                                                                           \
    X(scalar_loops)                                                                                \
    X(memory_bound)                                                                                \
    X(memory_growth)                                                                               \
    X(no_debug_info)

#define X(name) struct advice advice_##name(struct report *report);
ADVICE_RULES(X)
#undef X

/* "up to 12.0 s of 40.0 s" */
const char *advice_saving(struct report *report, double seconds);

/* Seconds summed over ranks, as one rank's part. */
double advice_per_rank(const struct report *report, double seconds);

#endif
