/* What a communicator, an RMA window or a file means in terms of MPI_COMM_WORLD. All of these
 * accept null handles. */
#ifndef MT_MPI_TALLY_WORLD_H
#define MT_MPI_TALLY_WORLD_H

#include "mpi/abi/api.h"
#include "mpi/tally/counts.h"
#include "runtime/session/thread.h"

/* Call it once MPI is initialised. Until then, no rank can be translated. */
void mt_mpi_world_start(void);

/* The same process's rank in MPI_COMM_WORLD. In an intercommunicator `rank` is of the remote group.
 * The result is negative for MPI_PROC_NULL and its kin and for a process of another job, and is no
 * rank of the job if `rank` is out of range. */
int mt_mpi_translate(struct mt_thread *thread, MPI_Comm comm, int rank);
int mt_mpi_world_target(struct mt_thread *thread, MPI_Win win, int rank);

static MT_ALWAYS_INLINE int mt_mpi_world_rank(struct mt_thread *thread, MPI_Comm comm, int rank)
{
    return comm == MPI_COMM_WORLD ? rank : mt_mpi_translate(thread, comm, rank);
}

/* The count of the collectives of these ranks, or NULL. Its id is a hash of the members, so all of
 * them arrive at the same one without a message. Copies of a communicator share it: their blocking
 * collectives must come in the same order on all ranks, or the program could deadlock. */
struct mt_group_count *mt_mpi_comm_group(struct mt_thread *thread, MPI_Comm comm);
struct mt_group_count *mt_mpi_rma_group(struct mt_thread *thread, MPI_Win win);
struct mt_group_count *mt_mpi_file_group(MPI_File file);

/* A number for the communicator; and whether it is sure that the one with that number has not been
 * freed, so that its handle may still be used. */
enum { MT_WORLD_NUMBER = 1 };
uint32_t mt_mpi_look_up_number(struct mt_thread *thread, MPI_Comm comm);
static MT_ALWAYS_INLINE uint32_t mt_mpi_comm_number(struct mt_thread *thread, MPI_Comm comm)
{
    return comm == MPI_COMM_WORLD ? MT_WORLD_NUMBER : mt_mpi_look_up_number(thread, comm);
}
bool mt_mpi_comm_lives(uint32_t number);

#endif
