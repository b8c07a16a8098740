/* Arguments as each binding passes them. */
#ifndef MT_MPI_TALLY_ARGUMENTS_H
#define MT_MPI_TALLY_ARGUMENTS_H

#include "mpi/abi/api.h"
#include "mpi/tally/call.h"

/* A pointer to one or more integers of 4 or 8 bytes. */
struct mt_mpi_integers {
    const void *items;
    size_t width;
};
#define MT_MPI_INTEGERS(pointer) ((struct mt_mpi_integers){pointer, sizeof *(pointer)})

static inline int64_t mt_mpi_integer(struct mt_mpi_integers integers, size_t index)
{
    return integers.width == sizeof(int64_t) ? ((const int64_t *)integers.items)[index]
                                             : ((const int32_t *)integers.items)[index];
}

bool mt_mpi_fortran_in_place(const struct mt_mpi_call *call, const void *buffer);

MPI_Datatype mt_mpi_type_at(const struct mt_mpi_call *call, const void *types, size_t index);

/* A request as a number, which is the same through every binding. */
static inline uint64_t mt_mpi_request_at(const struct mt_mpi_call *call, const void *requests,
                                         size_t index)
{
    return (uintptr_t)(call->binding == MT_MPI_C
                           ? ((const MPI_Request *)requests)[index]
                           : PMPI_Request_f2c(((const MPI_Fint *)requests)[index]));
}

/* The number that the binding gives the first request: in MPI_Waitany and MPI_Testany or, with
 * `several`, in MPI_Waitsome and MPI_Testsome. */
int mt_mpi_first_index(const struct mt_mpi_call *call, bool several);

/* Room for a status in any binding. */
union mt_mpi_status {
    MPI_Status c;
    MPI_Fint fortran[sizeof(MPI_Status) / sizeof(int)];
};

bool mt_mpi_fortran_status_ignored(const void *statuses);

/* Whether this is MPI_STATUS_IGNORE or MPI_STATUSES_IGNORE, which are equal in most MPIs. */
static inline bool mt_mpi_status_ignored(const struct mt_mpi_call *call, const void *statuses)
{
    return call->binding == MT_MPI_C
               ? statuses == MPI_STATUS_IGNORE || statuses == MPI_STATUSES_IGNORE // NOLINT
               : mt_mpi_fortran_status_ignored(statuses);
}

/* `status`, or `own` if the call is followed and the application ignores its status. */
static inline void *mt_mpi_need_status(const struct mt_mpi_call *call, void *status,
                                       union mt_mpi_status *own)
{
    return call->followed && mt_mpi_status_ignored(call, status) ? own : status;
}

/* The status in C's form, for which `room` may be used. */
const MPI_Status *mt_mpi_status_at(const struct mt_mpi_call *call, const void *statuses,
                                   size_t index, MPI_Status *room);

#endif
