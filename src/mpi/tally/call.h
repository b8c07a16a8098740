/* One MPI call in progress. Every wrapper runs through mt_mpi_enter and mt_mpi_leave, so they are
 * the hot path: two clock reads, one lookup in the thread's own table, and no lock. */
#ifndef MT_MPI_TALLY_CALL_H
#define MT_MPI_TALLY_CALL_H

#include "mpi/abi/api.h"
#include "mpi/tally/record.h"
#include "mpi/tally/routines.h"

enum mt_mpi_binding {
    MT_MPI_C,
    MT_MPI_FORTRAN, /* mpif.h and use mpi */
    MT_MPI_F08,
    MT_MPI_F08_DESCRIPTORS, /* use mpi_f08, with buffers passed as array descriptors */
};

struct mt_mpi_call {
    const void *frame;            /* the wrapper's */
    struct mt_mpi_thread *thread; /* NULL inside another MPI call, which then gets the time */
    uint64_t start;               /* mt_clock_now */
    uint16_t routine;
    uint8_t binding;
    bool followed; /* it has a thread, and a session is running: the rules' `after` applies */
    bool counting; /* it is still to be counted */
    bool observed; /* it is followed, and there are observers */
    struct mt_mpi_transfer transfer;

    /* Valid only if `observed`. */
    MPI_Comm comm;       /* or MPI_COMM_NULL */
    int64_t file_offset; /* or -1 */
};

void mt_mpi_enter(struct mt_mpi_call *call, enum mt_mpi_routine routine,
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
