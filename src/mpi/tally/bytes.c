#include "mpi/tally/bytes.h"

#include "base/settings.h"
#include "mpi/tally/tally.h"
#include "mpi/tally/world.h"

uint64_t mt_mpi_size(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && type && type != MPI_DATATYPE_NULL)
        PMPI_Type_size_x(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

uint64_t mt_mpi_arrived(const MPI_Status *status)
{
    int few = 0;
    PMPI_Get_count(status, MPI_BYTE, &few); /* the quicker way, good for up to 2 GiB */
    MPI_Count bytes = few;
    if (few == MPI_UNDEFINED)
        PMPI_Get_elements_x(status, MPI_BYTE, &bytes);
    return bytes > 0 ? (uint64_t)bytes : 0;
}

void mt_mpi_note_communicator(struct mt_mpi_call *call, MPI_Comm comm)
{
    int size = 0;
    if (mt_settings.by_communicator && mt_mpi_is_communicator(comm))
        PMPI_Comm_size(comm, &size);
    call->comm_size = (uint32_t)size;
}

/* Whether peers.h will count the call. */
static bool has_peer(const struct mt_mpi_call *call)
{
    return call->transfer.one_way || mt_settings.send_pattern;
}

void mt_mpi_address(struct mt_mpi_call *call, int rank, MPI_Comm comm)
{
    if (rank < 0)
        return;
    call->transfer.destination = rank;
    if (has_peer(call))
        call->transfer.world_destination = mt_mpi_world_rank(call->thread->core, comm, rank);
}

void mt_mpi_sent(struct mt_mpi_call *call, int64_t count, MPI_Datatype type, int destination,
                 MPI_Comm comm)
{
    call->transfer.one_way = true;
    call->transfer.sent = destination == MPI_PROC_NULL ? 0 : mt_mpi_size(count, type);
    mt_mpi_moved(call, call->transfer.sent);
    mt_mpi_address(call, destination, comm);
}

void mt_mpi_received(struct mt_mpi_call *call, const void *status)
{
    MPI_Status room;
    const MPI_Status *converted = mt_mpi_status_at(call, status, 0, &room);
    call->transfer.source = mt_mpi_rank_or_nobody(converted->MPI_SOURCE);
    mt_mpi_moved(call, converted->MPI_SOURCE == MPI_PROC_NULL ? 0 : mt_mpi_arrived(converted));
}

void mt_mpi_posted(struct mt_mpi_call *call, int64_t count, MPI_Datatype type, int source)
{
    call->transfer.sized = true;
    call->transfer.source = mt_mpi_rank_or_nobody(source);
    call->transfer.capacity = source == MPI_PROC_NULL ? 0 : mt_mpi_size(count, type);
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
    if (has_peer(call))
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
    uint64_t arrived = asked ? mt_mpi_arrived(mt_mpi_status_at(call, status, 0, &room)) : 0;
    mt_mpi_moved(call, MT_MIN(arrived, asked));
}
