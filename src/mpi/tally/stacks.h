/* The call stacks of MPI calls, for PROFILE_BY_CALL_STACK and PROFILE_BY_CALL_SITE. They are
 * numbered from 1, in mt_mpi_key's `stack`; 0 stands for those past MAX_PROFILE_BLOCKS. */
#ifndef MT_MPI_TALLY_STACKS_H
#define MT_MPI_TALLY_STACKS_H

#include "mpi/tally/open_call.h"
#include "runtime/session/loadmap.h"

struct mt_mpi_frame {
    uintptr_t address; /* 0 past the outermost frame */
    mt_place place;
};

/* The stack's frames, innermost first. */
const struct mt_mpi_frame *mt_mpi_stack(uint32_t number, size_t *count);

/* Stores `count` return addresses above a call, from TRACEBACK_LEVEL on; 0 where there is none. */
void mt_mpi_callers(const struct mt_mpi_call *call, uintptr_t *addresses, size_t count);

#endif
