/* What a call needs other ranks to do: its own needs, and those of the requests that it completes.
 *
 * A request's need is kept in a small table by the hash of its handle. That costs one store for
 * each request and no removal. A need that is overwritten is missed, which makes a wait look like
 * transfer only if no other need of the call explains it. Signal-safe. */
#ifndef MT_MPI_TALLY_NEEDS_H
#define MT_MPI_TALLY_NEEDS_H

#include "base/random.h"
#include "model/waits/log.h"
#include "mpi/tally/open_call.h"

enum { MT_REQUEST_NEED_BITS = 12 };

extern struct mt_request_need {
    uint64_t handle;
    struct mt_step need;
} mt_request_needs[1 << MT_REQUEST_NEED_BITS];

static MT_ALWAYS_INLINE struct mt_request_need *mt_request_need(uint64_t handle)
{
    return &mt_request_needs[handle * MT_GOLDEN_RATIO_64 >> (64 - MT_REQUEST_NEED_BITS)];
}

static MT_ALWAYS_INLINE void mt_mpi_need(struct mt_mpi_call *call, struct mt_step need)
{
    call->needs[call->need_count++] = need;
}

/* The call returns at once, and leaves its last need to the request that it has made. */
static MT_ALWAYS_INLINE void mt_mpi_defer_need(struct mt_mpi_call *call, uint64_t handle)
{
    *mt_request_need(handle) = (struct mt_request_need){
        handle, call->need_count ? call->needs[call->need_count - 1] : (struct mt_step){0}};
    call->need_count = 0;
}

/* Stores the call's needs, and returns how many. */
size_t mt_mpi_needs_of(const struct mt_mpi_call *call, struct mt_step needs[static MT_MOST_NEEDS]);

#endif
