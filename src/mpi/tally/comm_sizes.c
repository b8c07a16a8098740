/* PROFILE_BY_COMMUNICATOR: calls are also told apart by the size of their communicator. */
#include "base/settings.h"
#include "mpi/tally/observer.h"
#include "runtime/session/module.h"

static void note_communicator(const struct mt_mpi_call *call, struct mt_mpi_receipt *receipt)
{
    receipt->key.comm_size = call->comm_size;
}

static void start(void)
{
    static struct mt_mpi_observer observer = {.count = note_communicator};
    if (mt_settings.by_communicator)
        mt_mpi_observe(&observer);
}

MT_MODULE(mpi_communicators) = {.start = start};
