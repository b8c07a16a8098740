/* Corrects what the loader bound, where our stubs alone would give the wrong result:
 *
 *   - A tool in front of us calls PMPI_Send, so we would miss the call. It goes to our stub
 * instead.
 *   - MPI is in front of us, so the program's calls would go straight there. The same.
 *   - A program tests a weak reference to see whether its MPI has a routine, and would find our
 *     stub. If MPI lacks the routine, the reference becomes null.
 *
 * Every object that was loaded with the program is corrected before main. */
#ifndef MT_MPI_FRONT_REBIND_H
#define MT_MPI_FRONT_REBIND_H

#include "mpi/abi/loaded.h"

/* Corrects the weak references of an object that was loaded later, unless it was the last one. */
void mt_mpi_rebind_once(const struct mt_loaded *object);

#endif
