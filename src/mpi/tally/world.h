/* From a rank of a communicator or RMA window to the same process's rank in MPI_COMM_WORLD. */
#ifndef MT_MPI_TALLY_WORLD_H
#define MT_MPI_TALLY_WORLD_H

#include "mpi/abi/api.h"
#include "runtime/session/thread.h"

/* Call it once MPI is initialised. Until then, no rank can be translated. */
void mt_mpi_world_start(void);

/* `rank` must be valid; in an intercommunicator it is of the remote group. These give MT_MPI_NOBODY
 * for a process of another job. */
int mt_mpi_world_rank(struct mt_thread *thread, MPI_Comm comm, int rank);
int mt_mpi_world_target(struct mt_thread *thread, MPI_Win win, int rank);

#endif
