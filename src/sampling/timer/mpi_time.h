/* What the division of time needs to know from the MPI layer, which lies above it. */
#ifndef MT_SAMPLING_TIMER_MPI_TIME_H
#define MT_SAMPLING_TIMER_MPI_TIME_H

#include "runtime/session/thread.h"

struct mt_mpi_time {
    /* The clock units that the thread has spent in MPI calls, with the call in progress and an
     * estimate for untimed polls. Only differences are used, and a step backwards is made up later.
     */
    uint64_t units;
    bool inside; /* it is in an MPI call now */
};

/* Sets the function that tells it. That must be signal-safe, and callable from any thread. */
void mt_time_watch_mpi(struct mt_mpi_time (*read)(const struct mt_thread *thread));

/* Zeroes if no such function was set. Signal-safe. */
struct mt_mpi_time mt_time_in_mpi(const struct mt_thread *thread);

/* Between mt_session_end and mt_session_collect: `seconds` of the main thread's MPI time, around
 * `ns` after the epoch and in the regions of `context`, were waiting, or else transfer. */
void mt_time_split_mpi(uint64_t ns, uint32_t context, double seconds, bool waiting);

/* All of it has been told. Without this call, the split of the rank's MPI time is unknown. */
void mt_time_split_done(void);

#endif
