/* MPI_Wait, MPI_Test and their kin: where the receives among the requests get their bytes. */
#include <stdlib.h>

#include "sampler/mpi/dispatch.h"
#include "sampler/mpi/requests.h"

enum {
    REQUESTS_ON_STACK = 16
};

struct scratch {
    struct request *requests; /* read beforehand: the call overwrites finished handles */
    char *statuses;           /* for a caller that ignores them */
    int count;
};

static void finish(const struct invocation *invocation, const struct scratch *scratch, int request,
                   int status)
{
    if (request < 0 || request >= scratch->count || !scratch->requests[request].is_receive)
        return;
    const struct request *finished = &scratch->requests[request];
    word statuses = invocation->arguments.at[invocation->description->argument_count - 1];
    count_call(counter_of(invocation->open), finished->call, 0, 0,
               status_received_bytes((const void *)statuses, status));
    if (!finished->is_persistent)
        requests_remove(finished);
}

/* Whether the call that just returned is a test that found nothing finished. */
static bool found_nothing(const struct invocation *invocation)
{
    enum call call = invocation->call;
    int flag = invocation->description->argument_count - 2;
    return (call == CALL_MPI_Test || call == CALL_MPI_Testany || call == CALL_MPI_Testall) &&
           !*(const int *)invocation->arguments.at[flag];
}

/* Fortran counts from 1, except in the mpi_f08 of MPICH 4.0. The last handle that the call has
 * cleared shows which. */
static int first_index(const struct invocation *invocation, const struct scratch *scratch,
                       const int *indices, int count)
{
    if (!(invocation->arguments.binding & BINDING_FORTRAN))
        return 0;
    int cleared = scratch->count - 1;
    while (cleared >= 0 && argument_request_at(&invocation->arguments, 1, cleared) ==
                               scratch->requests[cleared].handle)
        cleared--;
    for (int i = 0; i < count && cleared >= 0; i++)
        if (indices[i] == cleared + 1)
            return 1;
    return cleared < 0;
}

static void finish_listed(const struct invocation *invocation, const struct scratch *scratch,
                          const int *indices, int count)
{
    int first = first_index(invocation, scratch, indices, count);
    for (int i = 0; i < count; i++)
        finish(invocation, scratch, indices[i] - first, i);
}

static void finish_all(const struct invocation *invocation, const struct scratch *scratch)
{
    const word *at = invocation->arguments.at;
    switch (invocation->description->handling) {
    case HANDLING_COMPLETE_ANY:
        finish_listed(invocation, scratch, (const int *)at[2], 1);
        break;
    case HANDLING_COMPLETE_SOME:
        finish_listed(invocation, scratch, (const int *)at[3], *(const int *)at[2]);
        break;
    default:
        for (int i = 0; i < scratch->count; i++)
            finish(invocation, scratch, i, i);
    }
}

static void complete(struct invocation *invocation, int requests_index, struct scratch scratch)
{
    struct mpi_arguments *arguments = &invocation->arguments;
    bool has_receive = false;
    for (int i = 0; i < scratch.count; i++) {
        word handle = argument_request_at(arguments, requests_index, i);
        scratch.requests[i] = requests_get(handle);
        scratch.requests[i].handle = handle;
        has_receive |= scratch.requests[i].is_receive;
    }
    int last = invocation->description->argument_count - 1;
    if (has_receive && argument_ignores_status(arguments, last))
        arguments->at[last] =
            (word)memset(scratch.statuses, 0, (size_t)scratch.count * mpi_abi.status_bytes);
    if (mpi_invoke(invocation) && has_receive && !found_nothing(invocation))
        finish_all(invocation, &scratch);
}

void mpi_complete_requests(struct invocation *invocation)
{
    bool is_single = invocation->description->handling == HANDLING_COMPLETE_ONE;
    int requests_index = is_single ? 0 : 1;
    int count = is_single ? 1 : argument_int(&invocation->arguments, 0);
    if (count <= 0 || !invocation->arguments.at[requests_index] || !requests_are_pending()) {
        mpi_invoke(invocation);
        return;
    }
    if (count <= REQUESTS_ON_STACK) {
        struct request requests[REQUESTS_ON_STACK];
        _Alignas(word) char statuses[REQUESTS_ON_STACK * MPI_MAX_STATUS_BYTES];
        complete(invocation, requests_index, (struct scratch){requests, statuses, count});
        return;
    }
    struct request *requests = malloc((size_t)count * (sizeof *requests + MPI_MAX_STATUS_BYTES));
    if (requests) {
        complete(invocation, requests_index,
                 (struct scratch){requests, (char *)(requests + count), count});
    } else {
        process_set_flag(SPOOL_BYTES_MISSED);
        mpi_invoke(invocation);
    }
    free(requests);
}
