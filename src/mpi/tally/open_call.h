/* An MPI call in progress. It lives in its wrapper's stack frame. */
#ifndef MT_MPI_TALLY_OPEN_CALL_H
#define MT_MPI_TALLY_OPEN_CALL_H

#include "model/waits/step.h"
#include "mpi/abi/types.h"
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
    bool is_poll;
    bool fruitless; /* it is a poll, and has found nothing */
    uint8_t need_count;
    struct mt_mpi_transfer transfer;

    /* What it needs of other ranks (needs.h). */
    uint32_t request_count;
    const uint64_t *requests; /* the handles of those that it waits for or tests */
    struct mt_step needs[2];
    MPI_Comm sender_comm; /* of a need from MT_ANY_SENDER */

    /* Valid only if `observed`. */
    uint32_t comm_size;  /* or 0 */
    int64_t file_offset; /* or -1 */
};

#endif
