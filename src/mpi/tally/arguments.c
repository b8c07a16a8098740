#include "mpi/tally/arguments.h"

bool mt_mpi_fortran_in_place(const struct mt_mpi_call *call, const void *buffer)
{
    if (call->binding == MT_MPI_F08_DESCRIPTORS)
        buffer = *(const void *const *)buffer; /* a descriptor starts with the base address */
    return buffer && buffer == mt_mpi_fortran_of(call)->in_place;
}

static MPI_Fint number_at(const struct mt_mpi_call *call, const void *handles, size_t index)
{
    return (MPI_Fint)mt_mpi_integer(mt_mpi_fortran_integers(call, handles), index);
}

#define HANDLE_AT(kind, Kind)                                                                      \
    MPI_##Kind mt_mpi_##kind##_at(const struct mt_mpi_call *call, const void *kind##s,             \
                                  size_t index)                                                    \
    {                                                                                              \
        return call->binding == MT_MPI_C                                                           \
                   ? mt_mpi_c_handle_at(kind##s, index)                                            \
                   : MT_MPI_FROM_FORTRAN(Kind, number_at(call, kind##s, index));                   \
    }

HANDLE_AT(comm, Comm)
HANDLE_AT(group, Group)
HANDLE_AT(op, Op)
HANDLE_AT(session, Session)
HANDLE_AT(win, Win)

MPI_Datatype mt_mpi_type_at(const struct mt_mpi_call *call, const void *types, size_t index)
{
    return call->binding == MT_MPI_C
               ? mt_mpi_c_handle_at(types, index)
               : mt_mpi_fortran_type(mt_mpi_fortran_of(call), number_at(call, types, index));
}

MPI_File mt_mpi_file_at(const struct mt_mpi_call *call, const void *files, size_t index)
{
    return call->binding == MT_MPI_C ? ((const MPI_File *)files)[index]
                                     : mt_mpi_fortran_file(number_at(call, files, index));
}

MPI_Request mt_mpi_fortran_request_at(struct mt_mpi_integers requests, size_t index)
{
    return MT_MPI_FROM_FORTRAN(Request, (MPI_Fint)mt_mpi_integer(requests, index));
}

int mt_mpi_first_index(const struct mt_mpi_call *call, bool several)
{
    return call->binding == MT_MPI_F08 ? mt_mpi_f08_first_index(several)
                                       : call->binding != MT_MPI_C;
}
