#include "mpi/abi/api.h"

void *mt_mpi_profiling[MT_MPI_ROUTINES_KNOWN];
