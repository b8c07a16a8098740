/* An MPI call in progress. It lives in its wrapper's stack frame. */
#ifndef MT_MPI_TALLY_OPEN_CALL_H
#define MT_MPI_TALLY_OPEN_CALL_H

#include "mpi/tally/record.h"
#include "mpi/tally/routines.h"

#pragma GCC diagnostic ignored "-Wint-conversion" /* until the generator casts call.comm */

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
    uintptr_t comm;      /* an MPI_Comm, or 0 */
    int64_t file_offset; /* or -1 */
};

#endif
