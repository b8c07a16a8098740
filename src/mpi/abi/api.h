/* What the library includes in place of mpi.h: MPI's types and constants, and a PMPI_ function for
 * each routine of routines.table that takes no array of handles. Those call the application's own
 * MPI, and return an error if it lacks the routine. None may be used before mt_mpi_adopt. */
#ifndef MT_MPI_ABI_API_H
#define MT_MPI_ABI_API_H

#include "generated/routine_list.h"
#include "mpi/abi/types.h"

/* MPI's PMPI_ function for each routine, in the order of MT_MPI_ROUTINES. */
extern __attribute__((visibility("hidden"))) void *mt_mpi_profiling[];

#include "generated/pmpi.h"

#endif
