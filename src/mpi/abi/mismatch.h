/* Notices a program that uses another MPI than this library was built for. Their handles and
 * constants differ, so going on would crash it. A preloaded library starts the program afresh
 * without itself; these two checks are for when it is too late for that, and end the process. */
#ifndef MT_MPI_ABI_MISMATCH_H
#define MT_MPI_ABI_MISMATCH_H

#include "base/compiler.h"
#include "mpi/abi/api.h"

void mt_mpi_check_libraries(void);

_Noreturn void mt_mpi_fail_mismatch(const char *theirs);

/* With -lmemtrace, a linker may drop MPICH's library, since we define all that the program uses of
 * it. Then only its MPI_COMM_WORLD, a constant, gives it away. */
static inline void mt_mpi_check_handle(MPI_Comm comm)
{
#if defined(OPEN_MPI)
    if (MT_UNLIKELY((uintptr_t)comm == 0x44000000))
        mt_mpi_fail_mismatch("MPICH");
#endif
    (void)comm;
}

#endif
