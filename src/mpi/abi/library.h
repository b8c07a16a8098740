/* Learns which ABI the application's MPI library has. */
#ifndef MT_MPI_ABI_LIBRARY_H
#define MT_MPI_ABI_LIBRARY_H

#include "mpi/abi/loaded.h"

/* The object that defines this is the MPI library. Tools may define other PMPI_ names. */
#define MT_MPI_LIBRARY_MARK "PMPI_Get_library_version"

/* The object that defines this is Intel MPI's libmpi_ilp64. */
#define MT_MPI_ILP64_MARK "MPIR_FILP64_NeedInit"

/* Whether the object is an MPI library or one of its Fortran bindings, and not a tool. */
bool mt_mpi_owns(const struct mt_loaded *object);

/* Gives everything in api.h its value in `library`, which defines MT_MPI_LIBRARY_MARK. False if its
 * ABI is none that we know, or if the process has another MPI that was adopted first. Any thread
 * may call it, as often as it likes, and before MPI_Init. */
bool mt_mpi_adopt(const struct mt_loaded *library);

#endif
