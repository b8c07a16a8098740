/* Follows requests from the call that makes them to the one that completes them, so that a receive
 * counts what arrived and a persistent request counts at each start. */
#ifndef MT_MPI_REQUESTS_H
#define MT_MPI_REQUESTS_H

#include "mpi/arguments.h"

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
    size_t count; /* 0 if none of them can matter */
    uint64_t serial;
    uint64_t *handles;
    const void *statuses;
    uint64_t few_handles[MT_MPI_FEW_REQUESTS];
    union mt_mpi_status few_statuses[MT_MPI_FEW_REQUESTS];
};

/* Ahead of the call, which is to be given the statuses that this returns. */
void *mt_mpi_watch(struct mt_mpi_call *call, struct mt_mpi_watch *watch, int64_t count,
                   const void *requests, void *statuses);

/* After it, whatever its result. `flag` is MT_MPI_NO_FLAG for a wait. */
#define MT_MPI_NO_FLAG ((struct mt_mpi_integers){NULL, 0})
void mt_mpi_completed_all(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error,
                          struct mt_mpi_integers flag);
void mt_mpi_completed_any(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error,
                          struct mt_mpi_integers index);
void mt_mpi_completed_some(struct mt_mpi_call *call, const struct mt_mpi_watch *watch, int error,
                           struct mt_mpi_integers count, struct mt_mpi_integers indices);

#endif
