/* The generated wrappers, by routine. A routine's C wrapper is in one of the first two tables. */
#ifndef MT_MPI_FRONT_WRAPPERS_H
#define MT_MPI_FRONT_WRAPPERS_H

#include "generated/routine_list.h"

extern void *const mt_mpi_frequent_wrappers[MT_MPI_ROUTINES_KNOWN];
extern void *const mt_mpi_c_wrappers[MT_MPI_ROUTINES_KNOWN];
extern void *const mt_mpi_fortran_wrappers[MT_MPI_ROUTINES_KNOWN];

#endif
