/* mpi.h, with everything that the library exports declared. The generator reads this too. */
#ifndef MT_MPI_ABI_API_H
#define MT_MPI_ABI_API_H

/* Old binaries still call the routines that MPI-3 removed. */
#define OMPI_OMIT_MPI1_COMPAT_DECLS 0
#define OMPI_WANT_MPI_INTERFACE_WARNING 0

#include <mpi.h>
#if defined(OPEN_MPI)
#include <mpi-ext.h>
#endif

#endif
