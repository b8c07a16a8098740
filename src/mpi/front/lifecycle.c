#include "mpi/front/lifecycle.h"

#include "base/file.h"
#include "base/settings.h"
#include "mpi/tally/barrier.h"
#include "mpi/tally/control.h"
#include "mpi/tally/epoch.h"
#include "mpi/tally/gather.h"
#include "mpi/tally/period.h"
#include "mpi/tally/requests.h"
#include "mpi/tally/tally.h"
#include "mpi/tally/team.h"
#include "mpi/tally/traceback.h"
#include "mpi/tally/world.h"
#include "runtime/session/parts.h"

#include <errno.h>

static bool profiling(void)
{
    return mt_session.running && mt_session.identity.uses_mpi;
}

void mt_mpi_finish(void)
{
    int saved = errno;
    if (mt_session_is_ours())
        mt_session_end();
    mt_mpi_conclude();
    errno = saved;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, newest first, so this follows the
 * application's own callbacks. Those may still talk to ranks that have not reached MPI_Finalize,
 * which would never get there if this rank were already waiting for them in the gather. */
static int finish(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    mt_mpi_finish();
    return MPI_SUCCESS;
}

static void finish_in_finalize(void)
{
    int key;
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, finish, &key, NULL);
    PMPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    PMPI_Comm_free_keyval(&key);
}

void mt_mpi_initializing(struct mt_mpi_call *call)
{
    call->counting = false;
    if (mt_settings.overhead > 0) /* for the timer, before MPI starts its threads */
        mt_file_make_room_aside();
}

static _Atomic bool claimed;

bool mt_mpi_claim_job(void)
{
    return !atomic_exchange(&claimed, true);
}

bool mt_mpi_job_claimed(void)
{
    return claimed;
}

void mt_mpi_start_with_world(void)
{
    mt_mpi_barriers_start();
    mt_mpi_world_start();
}

static void begin(void)
{
    int rank, size, threading;
    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Query_thread(&threading);
    mt_session_prepare(rank == 0);
    struct mt_identity identity = mt_settings.gather && mt_team_form(rank, size)
                                      ? mt_team_identity()
                                      : mt_identity_alone(rank, size);
    mt_session.identity.rank = rank; /* so that only rank 0 warns of a bad list */
    mt_mpi_start_with_world();
    mt_mpi_requests_start(threading == MPI_THREAD_MULTIPLE);
    mt_mpi_traceback_start();
    finish_in_finalize();
    mt_session_begin(&identity);
    mt_mpi_period_start();
}

void mt_mpi_initialized(int error)
{
    int initialized = 0, saved = errno;
    if (error == MPI_SUCCESS)
        PMPI_Initialized(&initialized); /* a tool behind us need not have passed the call on */
    /* Even a rank that has no memory for a profile must answer the others. */
    if (initialized && mt_mpi_claim_job())
        begin();
    errno = saved;
}

/* The calls that the application's callbacks make are its own, so MPI_Finalize must not hide them
 * as an ordinary call would. */
void mt_mpi_finalizing(struct mt_mpi_call *call)
{
    struct mt_thread *thread = mt_thread_self();
    if (thread)
        mt_thread_enter(thread);
    call->counting = false;
    mt_mpi_leave(call);
}

void mt_mpi_finalized(void)
{
    if (mt_thread_current)
        mt_thread_leave(mt_thread_current);
}

void mt_mpi_aborting(struct mt_mpi_call *call)
{
    call->counting = false;
    if (!profiling())
        return;
    mt_part_save(MT_ENDING_ABORT);
    if (mt_settings.traceback_abort && call->thread)
        mt_mpi_traceback(mt_session.identity.rank, call->thread->caller);
}

void mt_mpi_control(struct mt_mpi_call *call, int level)
{
    call->counting = false;
    if (call->followed)
        mt_mpi_set_level(level);
}
