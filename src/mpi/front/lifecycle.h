/* The routines that begin, steer and end the session. None of them is counted. */
#ifndef MT_MPI_FRONT_LIFECYCLE_H
#define MT_MPI_FRONT_LIFECYCLE_H

#include "mpi/tally/call.h"

void mt_mpi_initializing(struct mt_mpi_call *call);
void mt_mpi_initialized(int error);
void mt_mpi_finalizing(struct mt_mpi_call *call);
void mt_mpi_finalized(void);
void mt_mpi_aborting(struct mt_mpi_call *call);
void mt_mpi_control(struct mt_mpi_call *call, int level);

/* The ranks form one job once, either in MPI_Init or from an MPI session. Whoever is first to claim
 * it gets true, and calls the other two: when MPI_COMM_WORLD can be used, and at the end. */
bool mt_mpi_claim_job(void);
bool mt_mpi_job_claimed(void);
void mt_mpi_start_with_world(void);
void mt_mpi_finish(void);

#endif
