#include "profile/events.h"

#include <string.h>

#define M(name) "MPI_" #name
// clang-format off
const char *const mt_classic_routines[MT_CLASSIC_ROUTINES] = {
    M(Comm_rank), M(Comm_size), M(Send), M(Ssend), M(Rsend), M(Bsend), M(Isend), M(Issend),
    M(Irsend), M(Ibsend), M(Send_init), M(Ssend_init), M(Rsend_init), M(Bsend_init), M(Recv_init),
    M(Recv), M(Irecv), M(Sendrecv), M(Sendrecv_replace), M(Buffer_attach), M(Buffer_detach),
    M(Probe), M(Iprobe), M(Test), M(Testany), M(Testall), M(Testsome), M(Wait), M(Waitany),
    M(Waitall), M(Waitsome), M(Start), M(Startall), M(Bcast), M(Ibcast), M(Barrier), M(Ibarrier),
    M(Reduce), M(Ireduce), M(Allreduce), M(Iallreduce), M(Reduce_scatter), M(Ireduce_scatter),
    M(Reduce_scatter_block), M(Ireduce_scatter_block), M(Gather), M(Igather), M(Gatherv),
    M(Igatherv), M(Scan), M(Iscan), M(Exscan), M(Iexscan), M(Allgather), M(Neighbor_allgather),
    M(Iallgather), M(Ineighbor_allgather), M(Allgatherv), M(Neighbor_allgatherv), M(Iallgatherv),
    M(Ineighbor_allgatherv), M(Scatter), M(Iscatter), M(Scatterv), M(Iscatterv), M(Alltoall),
    M(Neighbor_alltoall), M(Ialltoall), M(Ineighbor_alltoall), M(Alltoallv), M(Neighbor_alltoallv),
    M(Ialltoallv), M(Ineighbor_alltoallv), M(Alltoallw), M(Neighbor_alltoallw), M(Ialltoallw),
    M(Ineighbor_alltoallw), M(Accumulate), M(Fetch_and_op), M(Get), M(Get_accumulate), M(Put),
    M(Raccumulate), M(Rget), M(Rget_accumulate), M(Rput), M(Win_allocate), M(Win_allocate_shared),
    M(Win_attach), M(Win_complete), M(Win_create), M(Win_create_dynamic), M(Win_detach),
    M(Win_fence), M(Win_flush), M(Win_flush_all), M(Win_flush_local), M(Win_flush_local_all),
    M(Win_free), M(Win_lock), M(Win_lock_all), M(Win_post), M(Win_start), M(Win_sync), M(Win_test),
    M(Win_unlock), M(Win_unlock_all), M(Win_wait), M(File_close), M(File_delete), M(File_iread),
    M(File_iread_at), M(File_iread_shared), M(File_iwrite), M(File_iwrite_at),
    M(File_iwrite_shared), M(File_open), M(File_preallocate), M(File_read), M(File_read_all),
    M(File_read_all_begin), M(File_read_all_end), M(File_read_at), M(File_read_at_all),
    M(File_read_at_all_begin), M(File_read_at_all_end), M(File_read_ordered),
    M(File_read_ordered_begin), M(File_read_ordered_end), M(File_read_shared), M(File_seek),
    M(File_seek_shared), M(File_set_view), M(File_sync), M(File_write), M(File_write_all),
    M(File_write_all_begin), M(File_write_all_end), M(File_write_at), M(File_write_at_all),
    M(File_write_at_all_begin), M(File_write_at_all_end), M(File_write_ordered),
    M(File_write_ordered_begin), M(File_write_ordered_end), M(File_write_shared),
};
// clang-format on

int mt_classic_id(const char *routine)
{
    size_t length = strlen(routine);
    if (length > 2 && strcmp(routine + length - 2, "_c") == 0)
        length -= 2;
    for (int id = 0; id < MT_CLASSIC_ROUTINES; id++)
        if (strncmp(mt_classic_routines[id], routine, length) == 0 &&
            !mt_classic_routines[id][length])
            return id;
    return -1;
}

static void swap32(int32_t *value)
{
    *value = (int32_t)__builtin_bswap32((uint32_t)*value);
}

static void swap64(void *value)
{
    uint64_t bits;
    memcpy(&bits, value, sizeof bits);
    bits = __builtin_bswap64(bits);
    memcpy(value, &bits, sizeof bits);
}

void mt_event_swap(struct mt_event *event)
{
    swap64(&event->begin_s);
    swap64(&event->end_s);
    swap32(&event->rank);
    swap32(&event->id);
    if (event->is_io) {
        swap64(&event->file_offset);
    } else {
        swap32(&event->source);
        swap32(&event->destination);
    }
    swap32(&event->bytes);
    swap32(&event->caller);
    swap32(&event->callers_caller);
    swap32(&event->is_io);
}
