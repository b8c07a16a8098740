/* See mt_mpi_enter_fortran in entries.h. */
#include "arch/entry_stubs.h"

    .globl mt_mpi_enter_fortran
    .hidden mt_mpi_enter_fortran
begin_function mt_mpi_enter_fortran
    jump_noting mt_mpi_entered, mt_mpi_entered_wrappers
end_function mt_mpi_enter_fortran
