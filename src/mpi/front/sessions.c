#include "mpi/front/sessions.h"

#include "base/settings.h"
#include "mpi/front/lifecycle.h"
#include "mpi/tally/period.h"
#include "mpi/tally/team.h"
#include "runtime/session/session.h"

#include <errno.h>
#include <stdlib.h>

#define ALL_RANKS "mpi://WORLD"

static _Atomic bool begun, exiting, world_open;
static _Atomic int open_sessions;
/* Our own session keeps MPI usable after the program has closed all of its own. */
static MPI_Session own;
static bool holding;

/* A rank that exits with a session open has failed, and must not wait for the others. But a later
 * exit handler may still close it. */
static void finish_if_over(void)
{
    static atomic_flag finished = ATOMIC_FLAG_INIT;
    if (!exiting || open_sessions || world_open)
        return;
    struct mt_thread *thread = mt_session_is_ours() ? mt_thread_at_exit() : NULL;
    /* A job that went on to call MPI_Init has ended in MPI_Finalize. */
    if (!thread || !mt_session.running || atomic_flag_test_and_set(&finished))
        return;
    mt_thread_enter(thread);
    mt_mpi_finish();
    if (holding) {
        PMPI_Comm_free(&MPI_COMM_WORLD);
        PMPI_Session_finalize(&own);
    }
    mt_thread_leave(thread);
}

static void finish_at_exit(void)
{
    exiting = true;
    finish_if_over();
}

/* A Fortran binding may call the C routine, so only the outermost call counts. */
void mt_mpi_session_closed(const struct mt_mpi_call *call)
{
    open_sessions -= call->thread != NULL;
    finish_if_over();
}

void mt_mpi_world_is_open(bool open)
{
    world_open = open;
    finish_if_over();
}

void mt_mpi_session_opening(struct mt_mpi_call *call)
{
    if (!begun && !mt_mpi_job_claimed())
        mt_mpi_initializing(call);
}

static void begin_alone(MPI_Session session)
{
    MPI_Group all;
    int rank = 0, size = 1;
    if (PMPI_Group_from_session_pset(session, ALL_RANKS, &all) != MPI_SUCCESS)
        return;
    PMPI_Group_rank(all, &rank);
    PMPI_Group_size(all, &size);
    PMPI_Group_free(&all);
    mt_session_prepare(rank == 0);
    struct mt_identity identity = mt_identity_alone(rank, size);
    mt_session_begin(&identity);
    mt_mpi_period_start();
    atexit(finish_at_exit);
}

void mt_mpi_session_opened(const struct mt_mpi_call *call, const void *session)
{
    int saved = errno;
    open_sessions += call->thread != NULL;
    if (!mt_mpi_job_claimed() && !atomic_exchange(&begun, true))
        begin_alone(mt_mpi_session_at(call, session, 0));
    errno = saved;
}

/* Collective. To the rest of the library, the new communicator is MPI_COMM_WORLD. */
static bool make_world(void)
{
    MPI_Group all;
    MPI_Comm world = MPI_COMM_NULL;
    if (PMPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &own) != MPI_SUCCESS)
        return false;
    if (PMPI_Group_from_session_pset(own, ALL_RANKS, &all) == MPI_SUCCESS) {
        holding = PMPI_Comm_create_from_group(all, "memtrace", MPI_INFO_NULL, MPI_ERRORS_RETURN,
                                              &world) == MPI_SUCCESS;
        PMPI_Group_free(&all);
    }
    if (holding)
        MPI_COMM_WORLD = world;
    else
        PMPI_Session_finalize(&own);
    return holding;
}

void mt_mpi_session_joined(MPI_Group group)
{
    int size = 0, saved = errno;
    const struct mt_identity *identity = &mt_session.identity;
    if (begun && mt_settings.gather && PMPI_Group_size(group, &size) == MPI_SUCCESS &&
        size == identity->size && mt_mpi_claim_job() && make_world() &&
        mt_team_form(identity->rank, size))
        mt_mpi_start_with_world();
    errno = saved;
}
