/* PROFILE_BEGIN_TIME and PROFILE_END_TIME. The window opens and closes at a rank's first MPI call
 * past each time. */
#ifndef MT_MPI_TALLY_PERIOD_H
#define MT_MPI_TALLY_PERIOD_H

#include "base/compiler.h"

/* Call it once the session has begun. */
void mt_mpi_window_start(void);

/* Whether there is no window, or it is open. */
bool mt_mpi_window_allows(void);

/* Whether this rank wrote its text files when the window closed. */
bool mt_mpi_window_wrote(void);

#endif
