/* The profiling period that PROFILE_BEGIN_TIME and PROFILE_END_TIME set. It opens and closes at a
 * rank's first MPI call past each time. */
#ifndef MT_MPI_TALLY_PERIOD_H
#define MT_MPI_TALLY_PERIOD_H

#include "base/compiler.h"

/* Call it once the session has begun. */
void mt_mpi_period_start(void);

/* Whether there is no period, or it is open. */
bool mt_mpi_period_allows(void);

/* Whether this rank wrote its text files when the period closed. */
bool mt_mpi_period_wrote(void);

#endif
