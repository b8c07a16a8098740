/* All that the generated wrappers and the statements of wrappers.rules use. */
#ifndef MT_MPI_FRONT_WRAPPER_H
#define MT_MPI_FRONT_WRAPPER_H

#include "mpi/abi/mismatch.h"
#include "mpi/front/lifecycle.h"
#include "mpi/front/next.h"
#include "mpi/tally/barrier.h"
#include "mpi/tally/bytes.h"
#include "mpi/tally/collectives.h"
#include "mpi/tally/poll.h"
#include "mpi/tally/requests.h"

/* Exports `function` under a name that mpi.h may have taken for a macro or a variable. */
#define MT_MPI_ALIAS(function, number, name)                                                       \
    MT_EXPORT __typeof__(function) function##_##number __asm__(name)                               \
        __attribute__((alias(#function)))

/* Refers to a variable that a Fortran program shares with MPI, such as MPI_IN_PLACE. The program
 * then exports its copy even if the linker dropped MPI's Fortran library (see next.c). */
#define MT_MPI_SHARED_VARIABLE(number, name)                                                       \
    extern MT_EXPORT char shared_##number __asm__(name) __attribute__((weak));                     \
    __attribute__((used)) static const void *const shared_##number##_address = &shared_##number

#endif
