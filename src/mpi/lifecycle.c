#include "mpi/lifecycle.h"

#include "base/settings.h"
#include "core/parts.h"
#include "mpi/gather.h"
#include "mpi/tally.h"
#include "mpi/team.h"

#include <errno.h>

static bool profiling(void)
{
    return mt_session.running && mt_session.identity.uses_mpi;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first, so this follows the
 * application's own callbacks. Those may still talk to ranks that have not reached MPI_Finalize,
 * which would never get there if this rank were already waiting for them in the gather. */
static int finish(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    if (mt_session.identity.uses_mpi && mt_session_is_ours()) {
        int saved = errno;
        mt_session_end();
        mt_mpi_conclude();
        errno = saved;
    }
    return MPI_SUCCESS;
}

void mt_mpi_initializing(struct mt_mpi_call *call)
{
    call->counted = false;
}

void mt_mpi_initialized(void)
{
    int initialized = 0, rank, size, key, saved = errno;
    PMPI_Initialized(&initialized); /* a serial Fortran program may have called a stub */
    if (!initialized || profiling())
        return;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    mt_session_prepare(rank == 0);
    struct mt_identity identity = mt_settings.gather && mt_team_form(rank, size)
                                      ? mt_team_identity()
                                      : mt_identity_alone(rank, size);
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
    mt_session_begin(&identity);
    errno = saved;
}

/* The calls that the application's callbacks make are its own, so MPI_Finalize must not hide them
 * as an ordinary call would. */
void mt_mpi_finalizing(struct mt_mpi_call *call)
{
    struct mt_thread *thread = mt_thread_self();
    if (thread)
        mt_thread_enter(thread);
    call->counted = false;
    mt_mpi_leave(call);
}

void mt_mpi_finalized(void)
{
    if (mt_thread_current)
        mt_thread_leave(mt_thread_current);
}

void mt_mpi_aborting(struct mt_mpi_call *call)
{
    call->counted = false;
    if (profiling())
        mt_part_save(MT_ENDING_ABORT);
}

void mt_mpi_control(struct mt_mpi_call *call, int level)
{
    call->counted = false;
    if (!call->thread || !mt_session.running)
        return;
    int saved = errno;
    if (level == 0 || level == 1)
        mt_session_set_collecting(level);
    else
        MT_NOTIFY(control, (level));
    errno = saved;
}
