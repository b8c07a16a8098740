/* PROFILE_BY_COMMUNICATOR: calls are also told apart by the size of their communicator. */
#include "base/settings.h"
#include "mpi/abi/api.h"
#include "mpi/tally/observer.h"
#include "runtime/session/module.h"

static void note_communicator(const struct mt_mpi_call *call, struct mt_mpi_receipt *receipt)
{
    int size = 0;
    if (call->comm && (MPI_Comm)call->comm != MPI_COMM_NULL)
        PMPI_Comm_size((MPI_Comm)call->comm, &size);
    receipt->key.comm_size = (uint32_t)size;
}

static void start(void)
{
    static struct mt_mpi_observer observer = {.count = note_communicator};
    if (mt_settings.by_communicator)
        mt_mpi_observe(&observer);
}

MT_MODULE(mpi_communicators) = {.start = start};
