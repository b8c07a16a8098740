/* Arguments as each binding passes them. */
#ifndef MT_MPI_TALLY_ARGUMENTS_H
#define MT_MPI_TALLY_ARGUMENTS_H

#include "mpi/abi/fortran.h"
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

static inline const struct mt_mpi_fortran *mt_mpi_fortran_of(const struct mt_mpi_call *call)
{
    return &mt_mpi_fortran[call->binding >= MT_MPI_F08];
}

/* An array of default INTEGERs. A single one can be read as an int, whatever its width. */
static inline struct mt_mpi_integers mt_mpi_fortran_integers(const struct mt_mpi_call *call,
                                                             const void *items)
{
    return (struct mt_mpi_integers){items, mt_mpi_fortran_of(call)->width};
}

bool mt_mpi_fortran_in_place(const struct mt_mpi_call *call, const void *buffer);

/* The handle at `index` behind a pointer that the application passed, in C's form. */
MPI_Comm mt_mpi_comm_at(const struct mt_mpi_call *call, const void *comms, size_t index);
MPI_Datatype mt_mpi_type_at(const struct mt_mpi_call *call, const void *types, size_t index);
MPI_File mt_mpi_file_at(const struct mt_mpi_call *call, const void *files, size_t index);
MPI_Group mt_mpi_group_at(const struct mt_mpi_call *call, const void *groups, size_t index);
MPI_Op mt_mpi_op_at(const struct mt_mpi_call *call, const void *ops, size_t index);
MPI_Session mt_mpi_session_at(const struct mt_mpi_call *call, const void *sessions, size_t index);
MPI_Win mt_mpi_win_at(const struct mt_mpi_call *call, const void *wins, size_t index);

static MT_ALWAYS_INLINE uintptr_t mt_mpi_c_handle_at(const void *handles, size_t index)
{
    return mt_mpi_abi.family == MT_MPI_MPICH ? ((const uint32_t *)handles)[index]
                                             : ((const uintptr_t *)handles)[index];
}

/* This does not take the call, which could then not stay in registers (poll.h). */
MPI_Request mt_mpi_fortran_request_at(struct mt_mpi_integers requests, size_t index);

static MT_ALWAYS_INLINE MPI_Request mt_mpi_request_at(const struct mt_mpi_call *call,
                                                      const void *requests, size_t index)
{
    return call->binding == MT_MPI_C
               ? mt_mpi_c_handle_at(requests, index)
               : mt_mpi_fortran_request_at(mt_mpi_fortran_integers(call, requests), index);
}

/* The number that the binding gives the first request: in MPI_Waitany and MPI_Testany or, with
 * `several`, in MPI_Waitsome and MPI_Testsome. */
int mt_mpi_first_index(const struct mt_mpi_call *call, bool several);

/* Room for a status in any binding. */
union mt_mpi_status {
    MPI_Status c;
    int64_t fortran[sizeof(MPI_Status) / sizeof(int)];
};

/* Whether this is MPI_STATUS_IGNORE or MPI_STATUSES_IGNORE, which differ only in Fortran. */
static inline bool mt_mpi_status_ignored(const struct mt_mpi_call *call, const void *statuses)
{
    return call->binding == MT_MPI_C ? statuses == MPI_STATUS_IGNORE
                                     : statuses == mt_mpi_fortran_of(call)->status_ignore ||
                                           statuses == mt_mpi_fortran_of(call)->statuses_ignore;
}

/* `status`, or `own` if the call is followed and the application ignores its status. */
static inline void *mt_mpi_need_status(const struct mt_mpi_call *call, void *status,
                                       union mt_mpi_status *own)
{
    return call->followed && mt_mpi_status_ignored(call, status) ? own : status;
}

/* The status in C's form, for which `room` may be used. */
static inline const MPI_Status *mt_mpi_status_at(const struct mt_mpi_call *call,
                                                 const void *statuses, size_t index,
                                                 MPI_Status *room)
{
    if (call->binding == MT_MPI_C)
        return (const MPI_Status *)((const int *)statuses + index * mt_mpi_abi.status_words);
    mt_mpi_fortran_status(mt_mpi_fortran_of(call), statuses, index, room);
    return room;
}

#endif
