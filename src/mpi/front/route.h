/* Decides where each entry's stub leads: to the wrapper that counts the call, or straight on. */
#ifndef MT_MPI_FRONT_ROUTE_H
#define MT_MPI_FRONT_ROUTE_H

#include "mpi/front/next.h"

/* A stub comes here until its target is fixed, and jumps to the result. Keeps errno. If nothing
 * defines the entry's name, it ends the process, as the loader would have. */
void *mt_mpi_route(unsigned entry, const void *return_address);

/* The address to which the entry's calls should go in order to reach `next`, as counted calls if it
 * belongs to an MPI that we know. `caller` may be NULL. */
void *mt_mpi_target(unsigned entry, const struct mt_mpi_definition *next,
                    const struct mt_loaded *caller);

#endif
