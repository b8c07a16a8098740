/* Gives every rank the job's identity, and the same moment as its epoch. */
#ifndef MT_MPI_TALLY_EPOCH_H
#define MT_MPI_TALLY_EPOCH_H

#include "runtime/session/identity.h"

/* Collective: rank 0's identity, with this rank's number and its own reading of the epoch. */
struct mt_identity mt_team_identity(void);

/* Collective, at the end of the job: by how much two ranks' readings of the time since the epoch
 * may have differed. It is 0 on one host. Otherwise the clocks are compared again, to see their
 * drift. */
uint64_t mt_team_clock_tolerance_ns(void);

#endif
