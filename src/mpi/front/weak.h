/* A program may test a weak reference to see whether its MPI has a routine, as mpi4py does, or
 * whether there is an MPI at all. The loader binds that reference to our stub, so we make it null
 * again where nothing else defines the name. */
#ifndef MT_MPI_FRONT_WEAK_H
#define MT_MPI_FRONT_WEAK_H

#include "mpi/abi/loaded.h"

/* For an object that was loaded late, at its first MPI call. The others are done before main. */
void mt_mpi_clear_weak_references(const struct mt_loaded *object);

#endif
