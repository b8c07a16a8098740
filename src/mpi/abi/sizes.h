/* Sizes that can be read from a status or a handle, which is quicker than asking MPI. */
#ifndef MT_MPI_ABI_SIZES_H
#define MT_MPI_ABI_SIZES_H

#include "mpi/abi/api.h"

/* The bytes that a completed receive or read delivered. The standard ABI leaves their place in the
 * status to each MPI, so it is asked. */
static MT_ALWAYS_INLINE uint64_t mt_mpi_status_bytes(const MPI_Status *status)
{
    const uint32_t *words = (const uint32_t *)status;
    if (mt_mpi_abi.family == MT_MPI_OPEN_MPI) /* a size_t ends the status */
        return words[4] | (uint64_t)words[5] << 32;
    if (mt_mpi_abi.family == MT_MPI_MPICH) /* the upper part lies above the flag of cancellation */
        return words[0] | (uint64_t)(words[1] >> 1) << 32;
    MPI_Count bytes = 0;
    PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

#endif
