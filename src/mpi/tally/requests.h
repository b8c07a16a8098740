/* Follows requests from the call that makes them to the one that completes them, so that a receive
 * counts what arrived and a persistent request counts at each start. */
#ifndef MT_MPI_TALLY_REQUESTS_H
#define MT_MPI_TALLY_REQUESTS_H

#include "mpi/tally/arguments.h"
#include "mpi/tally/partners.h"
#include "mpi/tally/pending.h"

#include <stdlib.h>

/* Says whether threads may call MPI at the same time. Until then they are assumed to. */
void mt_mpi_requests_start(bool concurrent);

/* These are for followed calls that succeeded, after their byte rules. */
void mt_mpi_new_request(struct mt_mpi_call *call, const void *request);
void mt_mpi_new_persistent(struct mt_mpi_call *call, const void *request);
void mt_mpi_started(struct mt_mpi_call *call, int64_t count, const void *requests);
void mt_mpi_split_read_began(struct mt_mpi_call *call, MPI_File file);
void mt_mpi_split_read_ended(struct mt_mpi_call *call, MPI_File file, const void *status);

/* Ahead of MPI_Cancel, and of MPI_Request_free. */
void mt_mpi_cancelling(void);
void mt_mpi_freeing(struct mt_mpi_call *call, const void *request);

enum { MT_MPI_FEW_REQUESTS = 16 };

/* The requests of a wait or a test, as they were before it. */
struct mt_mpi_watch {
    size_t count; /* 0 if none of them can be in pending.h */
    bool many;    /* `handles` is from mt_mpi_watch_room */
    uint64_t serial;
    uint64_t *handles;
    const void *statuses;
    uint64_t few_handles[MT_MPI_FEW_REQUESTS];
    union mt_mpi_status few_statuses[MT_MPI_FEW_REQUESTS];
};

/* Room for the handles and then the statuses of more than a few requests, or NULL. */
uint64_t *mt_mpi_watch_room(size_t count);

/* Ahead of the call, which is to be given the statuses that this returns. */
static MT_ALWAYS_INLINE void *mt_mpi_watch(struct mt_mpi_call *call, struct mt_mpi_watch *watch,
                                           int64_t count, const void *requests, void *statuses)
{
    watch->count = 0;
    watch->many = false;
    if (!call->followed || count <= 0 || !requests)
        return statuses;
    bool few = count <= MT_MPI_FEW_REQUESTS;
    uint64_t *handles = MT_LIKELY(few) ? watch->few_handles : mt_mpi_watch_room((size_t)count);
    if (!handles)
        return statuses;
    watch->handles = handles;
    watch->many = !few;
    for (int64_t i = 0; i < count; i++)
        handles[i] = mt_mpi_request_at(call, requests, (size_t)i);
    call->requests = handles;
    call->request_count = (uint32_t)count;
    if (!mt_pending_count)
        return statuses;
    watch->count = (size_t)count;
    watch->serial = mt_pending_serial;
    if (mt_mpi_status_ignored(call, statuses))
        statuses = few ? (void *)watch->few_statuses : handles + count;
    watch->statuses = statuses;
    return statuses;
}

/* Last of all. The end of the call still reads the handles, so room for many is freed only by the
 * thread's next such call. Without a `thread` it is freed at once. */
void mt_mpi_retire_watch(struct mt_mpi_thread *thread, uint64_t *handles);
static MT_ALWAYS_INLINE void mt_mpi_unwatch(const struct mt_mpi_call *call,
                                            const struct mt_mpi_watch *watch)
{
    if (MT_UNLIKELY(watch->many))
        mt_mpi_retire_watch(mt_mpi_is_outermost(call) ? call->thread : NULL, watch->handles);
}

/* After a wait, or a test that failed or found something. */
void mt_mpi_completed_all(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error);
void mt_mpi_completed_any(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error,
                          struct mt_mpi_integers index);
void mt_mpi_completed_some(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error,
                           struct mt_mpi_integers count, struct mt_mpi_integers indices);

#endif
