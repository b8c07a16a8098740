/* COLLECTIVE_BARRIER: separates the wait for other ranks from the time of the transfer. */
#ifndef MT_MPI_TALLY_BARRIER_H
#define MT_MPI_TALLY_BARRIER_H

#include "mpi/abi/api.h"
#include "mpi/tally/call.h"

extern bool mt_mpi_synchronized[MT_MPI_ROUTINE_COUNT];

/* Reads the setting. Collective if the team was formed. */
void mt_mpi_barriers_start(void);

static inline bool mt_mpi_synchronizes(const struct mt_mpi_call *call)
{
    return MT_UNLIKELY(mt_mpi_synchronized[call->routine]) && call->followed;
}

/* Ahead of a collective, and of a receive. */
void mt_mpi_barrier(struct mt_mpi_call *call, MPI_Comm comm);
void mt_mpi_await_message(struct mt_mpi_call *call, int source, int tag, MPI_Comm comm);

#endif
