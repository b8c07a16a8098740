/* The start and the end of an MPI call. Every wrapper runs through mt_mpi_enter and mt_mpi_leave,
 * so they are the hot path: two clock reads, one lookup in the thread's own table, and no lock. */
#ifndef MT_MPI_TALLY_CALL_H
#define MT_MPI_TALLY_CALL_H

#include "mpi/tally/open_call.h"

void mt_mpi_enter(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                  enum mt_mpi_binding binding, const void *frame, const void *caller);

void mt_mpi_enter_timed_poll(struct mt_mpi_call *call, enum mt_mpi_routine routine,
                             enum mt_mpi_binding binding, const void *frame, const void *caller);

/* Counts the call, unless that has been done, and ends it. A second time it does nothing. */
void mt_mpi_leave(struct mt_mpi_call *call);

#define MT_MPI_ENTER(call, routine, binding)                                                       \
    struct mt_mpi_call call;                                                                       \
    mt_mpi_enter(&call, routine, binding, __builtin_frame_address(0), __builtin_return_address(0))

/* Counts a followed call now, for one whose bytes are still to come. */
struct mt_mpi_receipt mt_mpi_count(struct mt_mpi_call *call);

/* Credits bytes that have arrived from `source` to the call that posted their receive. */
void mt_mpi_credit(struct mt_mpi_thread *thread, const struct mt_mpi_receipt *receipt,
                   uint64_t bytes, int source);

/* Counts the time of a followed call so far as synchronization, and starts its clock again. */
void mt_mpi_count_synchronization(struct mt_mpi_call *call);

#endif
