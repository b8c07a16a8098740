/* MPICH calls some of its own routines by their public names, as in its file layer. Those calls are
 * not the program's, but would be counted if they came from MPI_Finalize or a thread of MPI's. */
#ifndef MT_MPI_FRONT_OWN_CALLS_H
#define MT_MPI_FRONT_OWN_CALLS_H

#include "mpi/abi/loaded.h"

/* Binds the MPI library's references to our stubs to the definitions behind them. Only the first
 * call does anything. */
void mt_mpi_release_own_calls(const struct mt_loaded *library);

#endif
