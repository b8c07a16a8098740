/* The bytes of point-to-point, one-sided and file calls. */
#ifndef MT_MPI_TALLY_BYTES_H
#define MT_MPI_TALLY_BYTES_H

#include "mpi/tally/arguments.h"
#include "mpi/tally/counts.h"

/* The rules' `measure` statements read a call's datatypes and communicator. They normally run after
 * the call has succeeded, so that it is the application's own call that reports a wrong handle. But
 * another thread may free a handle while a call is using it, so where threads may call MPI at the
 * same time they run ahead of the call. mt_mpi_measured then takes back the bytes of a failure. */
static inline bool mt_mpi_measures_early(const struct mt_mpi_call *call)
{
    return MT_UNLIKELY(mt_mpi_concurrent) && call->followed;
}

static inline void mt_mpi_measured(struct mt_mpi_call *call, int error)
{
    if (MT_UNLIKELY(error != MPI_SUCCESS))
        call->transfer = MT_MPI_NO_TRANSFER;
}

/* Notes the size of an observed call's communicator. */
void mt_mpi_note_communicator(struct mt_mpi_call *call, MPI_Comm comm);

/* Open MPI turns a wrong handle from Fortran into 0. */
static inline bool mt_mpi_is_communicator(MPI_Comm comm)
{
    return comm && comm != MPI_COMM_NULL;
}

/* The size of `count` items. With none, the type is not looked at. */
uint64_t mt_mpi_size(int64_t count, MPI_Datatype type);

/* What a completed receive or read delivered. */
uint64_t mt_mpi_arrived(const MPI_Status *status);

/* MPI_PROC_NULL, MPI_ANY_SOURCE and MPI_ROOT, which are all negative, become MT_MPI_NOBODY. */
static inline int mt_mpi_rank_or_nobody(int rank)
{
    return rank >= 0 ? rank : MT_MPI_NOBODY;
}

static inline void mt_mpi_moved(struct mt_mpi_call *call, uint64_t bytes)
{
    call->transfer.sized = true;
    call->transfer.bytes += bytes;
}

/* Names the call's destination, if `rank` is a real one. */
void mt_mpi_address(struct mt_mpi_call *call, int rank, MPI_Comm comm);

void mt_mpi_sent(struct mt_mpi_call *call, int64_t count, MPI_Datatype type, int destination,
                 MPI_Comm comm);

/* A blocking receive; and one that completes later. */
void mt_mpi_received(struct mt_mpi_call *call, const void *status);
void mt_mpi_posted(struct mt_mpi_call *call, int64_t count, MPI_Datatype type, int source);

/* A one-sided call; `writes` is whether the data goes to the target. */
void mt_mpi_accessed(struct mt_mpi_call *call, int64_t count, MPI_Datatype type, int target,
                     MPI_Win win, bool writes);

/* A blocking file read: what it asks for, and then what it got. */
void mt_mpi_will_read(struct mt_mpi_call *call, int64_t count, MPI_Datatype type);
void mt_mpi_read(struct mt_mpi_call *call, const void *status);

#endif
