/* How each MPI's Fortran bindings pass integers, handles, statuses and the special constants. */
#ifndef MT_MPI_ABI_FORTRAN_H
#define MT_MPI_ABI_FORTRAN_H

#include "mpi/abi/api.h"

struct mt_mpi_fortran {
    size_t width; /* of an INTEGER: 4, or 8 in a library for programs compiled with -i8 */
    /* Fortran knows these constants by the addresses of variables that it shares with MPI. */
    const void *in_place, *status_ignore, *statuses_ignore;
};

/* That of mpif.h and `use mpi`, and that of `use mpi_f08`. */
extern __attribute__((visibility("hidden"))) struct mt_mpi_fortran mt_mpi_fortran[2];

/* Fills in mt_mpi_fortran[modern]. Call it after mt_mpi_adopt, once the binding's library is
 * loaded. It changes nothing in MPI that the application's own next call would not. */
void mt_mpi_fortran_learn(bool modern);

/* The C handle for a Fortran one. MPICH's are the same, except for files. */
#define MT_MPI_FROM_FORTRAN(Kind, number)                                                          \
    (mt_mpi_abi.family == MT_MPI_MPICH      ? (uint32_t)(number)                                   \
     : mt_mpi_abi.family == MT_MPI_OPEN_MPI ? PMPI_##Kind##_f2c(number)                            \
                                            : PMPI_##Kind##_fromint(number))
MPI_File mt_mpi_fortran_file(MPI_Fint number);
MPI_Datatype mt_mpi_fortran_type(const struct mt_mpi_fortran *binding, MPI_Fint number);

/* Gives `status` the value of statuses[index]. */
void mt_mpi_fortran_status(const struct mt_mpi_fortran *binding, const void *statuses, size_t index,
                           MPI_Status *status);

/* The number that mpi_f08 gives the first request: in MPI_Waitany and MPI_Testany or, with
 * `several`, in MPI_Waitsome and MPI_Testsome. */
int mt_mpi_f08_first_index(bool several);

#endif
