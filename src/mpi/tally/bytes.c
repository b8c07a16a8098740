#include "mpi/tally/bytes.h"

_Atomic uint64_t mt_mpi_known_sizes[1 << MT_MPI_KNOWN_SIZE_BITS];

/* A predefined type is never freed, so its handle never comes to mean another. */
static bool is_predefined(MPI_Datatype type)
{
    /* MPICH refuses the question below for some types. The top two bits of its handles give their
     * kind, and 1 is "built in". The standard ABI keeps small numbers for predefined handles. */
    if (mt_mpi_abi.family != MT_MPI_OPEN_MPI)
        return mt_mpi_abi.family == MT_MPI_MPICH ? type >> 30 == 1 : type < 1024;
    int integers = 1, addresses = 1, types = 1, combiner;
    PMPI_Type_get_envelope(type, &integers, &addresses, &types, &combiner);
    return !integers && !addresses && !types;
}

uint64_t mt_mpi_ask_size(MPI_Datatype type)
{
    MPI_Count size = 0;
    if (!type || type == MPI_DATATYPE_NULL)
        return 0;
    PMPI_Type_size_x(type, &size);
    _Atomic uint64_t *known = mt_mpi_known_size(type);
    if (*known >> 8 != type)
        *known = type << 8 | (size > 0 && size < 256 && is_predefined(type) ? (uint64_t)size : 0);
    return size > 0 ? (uint64_t)size : 0;
}

void mt_mpi_note_communicator(struct mt_mpi_call *call, MPI_Comm comm)
{
    int size = 0;
    if (mt_settings.by_communicator && mt_mpi_is_communicator(comm))
        PMPI_Comm_size(comm, &size);
    call->comm_size = (uint32_t)size;
}

void mt_mpi_accessed(struct mt_mpi_call *call, int64_t count, MPI_Datatype type, int target,
                     MPI_Win win, bool writes)
{
    call->transfer.one_way = writes;
    call->transfer.sent = target == MPI_PROC_NULL ? 0 : mt_mpi_size(count, type);
    mt_mpi_moved(call, call->transfer.sent);
    if (target == MPI_PROC_NULL)
        return;
    call->transfer.destination = target;
    if (mt_mpi_has_peer(call))
        call->transfer.world_destination = mt_mpi_world_target(call->thread->core, win, target);
}

void mt_mpi_will_read(struct mt_mpi_call *call, int64_t count, MPI_Datatype type)
{
    call->transfer.capacity = mt_mpi_size(count, type);
}

void mt_mpi_read(struct mt_mpi_call *call, const void *status)
{
    /* Some MPIs leave the status of an empty read as it was. */
    MPI_Status room;
    uint64_t asked = call->transfer.capacity;
    call->transfer.capacity = 0;
    uint64_t arrived = asked ? mt_mpi_status_bytes(mt_mpi_status_at(call, status, 0, &room)) : 0;
    mt_mpi_moved(call, MT_MIN(arrived, asked));
}
