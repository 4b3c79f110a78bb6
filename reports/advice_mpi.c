/* Advice on how ranks share their work and talk to each other. */
#include "reports/advice.h"

struct advice advice_load_imbalance(struct report *report)
{
    const struct profile *profile = report->profile;
    struct balance balance = figures_balance(profile);

    /* Ranks that were cut short say nothing of balance, nor do programs that never wait. */
    if (!balance.busiest || !profile->run.complete || report->category_seconds[CATEGORY_MPI] == 0)
        return (struct advice){0};
    double saving = balance.greatest - balance.mean;
    return (struct advice){
        .text = pool_format(&report->pool,
                            "Rank %u spends %.2f times as long outside MPI as the average rank. "
                            "Balancing it would save %s.",
                            balance.busiest->rank, ratio(balance.greatest, balance.mean),
                            advice_saving(report, saving)),
        .seconds = saving};
}
