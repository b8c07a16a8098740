#include "mpi/tally/barrier.h"

#include "base/settings.h"
#include "mpi/tally/tally.h"
#include "mpi/tally/team.h"
#include "runtime/session/notes.h"

#include <string.h>
#include <strings.h>

bool mt_mpi_synchronized[MT_MPI_ROUTINE_COUNT];

/* The value is a switch, "all", or a list. */
static void choose_routines(const char *value)
{
    struct mt_settings as_switch;
    char expected[32];
    if (strcasecmp(value, "all") == 0)
        value = "yes";
    if (mt_settings_parse(&as_switch, "SAVE_ALL_TASKS", value, expected, sizeof expected))
        memset(mt_mpi_synchronized, as_switch.save_all_tasks, sizeof mt_mpi_synchronized);
    else
        mt_mpi_mark_listed("COLLECTIVE_BARRIER", value, mt_mpi_synchronized);
}

void mt_mpi_barriers_start(void)
{
    if (mt_settings.collective_barrier)
        choose_routines(mt_settings.collective_barrier);
    /* A barrier that only some ranks enter would hang the job, so rank 0 decides for all. */
    if (mt_team.formed)
        mt_team_broadcast(mt_mpi_synchronized, sizeof mt_mpi_synchronized);
    mt_mpi_barriers_used = memchr(mt_mpi_synchronized, true, sizeof mt_mpi_synchronized) != NULL;
    if (mt_mpi_barriers_used && !mt_team.formed) {
        mt_warn_job("COLLECTIVE_BARRIER is ignored with MEMTRACE_GATHER=no");
        memset(mt_mpi_synchronized, false, sizeof mt_mpi_synchronized);
        mt_mpi_barriers_used = false;
    }
}

void mt_mpi_barrier(struct mt_mpi_call *call, MPI_Comm comm)
{
    if (comm != MPI_COMM_NULL)
        PMPI_Barrier(comm);
    mt_mpi_count_synchronization(call);
}

void mt_mpi_await_message(struct mt_mpi_call *call, int source, int tag, MPI_Comm comm)
{
    if (comm != MPI_COMM_NULL)
        PMPI_Probe(source, tag, comm, MPI_STATUS_IGNORE);
    mt_mpi_count_synchronization(call);
}
