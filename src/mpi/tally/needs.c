#include "mpi/tally/needs.h"

struct mt_request_need mt_request_needs[1 << MT_REQUEST_NEED_BITS];

size_t mt_mpi_needs_of(const struct mt_mpi_call *call, struct mt_step needs[static MT_MOST_NEEDS])
{
    size_t count = 0;
    for (size_t i = 0; i < MT_MIN((size_t)call->need_count, MT_LENGTH(call->needs)); i++)
        count = mt_needs_add(needs, count, call->needs[i]);
    for (size_t i = 0; i < call->request_count && count < MT_MOST_NEEDS; i++) {
        struct mt_request_need request = *mt_request_need(call->requests[i]);
        if (request.handle != call->requests[i])
            continue;
        count = mt_needs_add(needs, count, request.need);
        /* A nonblocking collective may get no further until the other ranks wait for it too. */
        if (request.need.kind == MT_STEP_JOIN) {
            request.need.kind = MT_STEP_FINISH;
            count = mt_needs_add(needs, count, request.need);
        }
    }
    return count;
}
