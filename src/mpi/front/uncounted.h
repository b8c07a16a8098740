/* Programs whose MPI calls we cannot count. They keep their profile of code and memory, and both
 * standard error and the report say what is missing. */
#ifndef MT_MPI_FRONT_UNCOUNTED_H
#define MT_MPI_FRONT_UNCOUNTED_H

#include "mpi/abi/loaded.h"

/* The entry is about to be called for the first time, and leads straight to `definer`. Call it
 * within mt_thread_enter. */
void mt_mpi_passing_through(unsigned entry, const struct mt_loaded *definer);

#endif
