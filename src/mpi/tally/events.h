/* Records MPI calls for the event trace (profile/events.h). */
#ifndef MT_MPI_TALLY_EVENTS_H
#define MT_MPI_TALLY_EVENTS_H

#include "base/compiler.h"

/* Call one of these after the session has ended. The first is collective, and has rank 0 write
 * J.trc; the second writes this rank's J.RANK.trc, and is signal-safe. No events, no file. */
void mt_mpi_write_job_events(void);
void mt_mpi_write_own_events(void);

#endif
