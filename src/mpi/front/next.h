/* The MPI library's own definition of a function that has no PMPI_ name to call it by. */
#ifndef MT_MPI_FRONT_NEXT_H
#define MT_MPI_FRONT_NEXT_H

#include "base/compiler.h"

struct mt_mpi_next {
    void *_Atomic function;
    const char *name;
    const char *library; /* where the build found it */
};

/* Never fails: the application cannot go on without the function, so that ends the process. */
void *mt_mpi_next_resolve(struct mt_mpi_next *next);

static inline void *mt_mpi_next(struct mt_mpi_next *next)
{
    void *function = next->function;
    return MT_LIKELY(function) ? function : mt_mpi_next_resolve(next);
}

#endif
