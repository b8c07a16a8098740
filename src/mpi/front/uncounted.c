#include "mpi/front/uncounted.h"

#include "base/printable.h"
#include "mpi/abi/library.h"
#include "mpi/front/entries.h"
#include "mpi/tally/routines.h"
#include "profile/missed_mpi.h"
#include "runtime/session/copies.h"
#include "runtime/session/notes.h"
#include "runtime/session/parts.h"
#include "runtime/session/serial.h"
#include "runtime/session/session.h"

#include <stdlib.h>
#include <string.h>

static _Atomic bool told;
static bool as_rank; /* the session is that of one rank of an unknown MPI */

/* We cannot ask an unknown MPI for the rank and the size, but its launcher may have set them. */
static bool launched_as(int *rank, int *size)
{
    static const char *const names[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                           {"PMI_RANK", "PMI_SIZE"},
                                           {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    for (size_t i = 0; i < MT_LENGTH(names); i++) {
        const char *rank_text = getenv(names[i][0]), *size_text = getenv(names[i][1]);
        if (!rank_text || !size_text)
            continue;
        *rank = (int)strtol(rank_text, NULL, 10);
        *size = (int)strtol(size_text, NULL, 10);
        return *rank >= 0 && *rank<*size && * size> 1;
    }
    return false;
}

/* Each rank saves a part, and the report joins them. Stubs have no profiling interface, and a
 * program that uses them is a serial one, which may go on working after their MPI_Finalize. */
static void begin(const struct mt_loaded *definer)
{
    int rank = 0, size = 1;
    if (mt_session.identity.uses_mpi || atomic_exchange(&told, true))
        return;
    as_rank = launched_as(&rank, &size) && mt_loaded_mentions_pmpi(definer);
    if (as_rank) {
        mt_session_prepare(rank == 0);
        struct mt_identity identity = mt_identity_alone(rank, size);
        mt_session_begin(&identity);
    } else {
        mt_serial_begin();
    }
    const char *slash = strrchr(definer->path, '/');
    (rank == 0 ? mt_warn : mt_note)(
        "%s%s is not an MPI that memtrace knows, so time in it counts as the program's own",
        size > 1 || mt_loaded_mentions_pmpi(definer) ? MT_MISSED_MPI : "",
        MT_PRINTABLE(slash ? slash + 1 : definer->path));
}

static void end(void)
{
    if (!as_rank || !mt_session_is_ours())
        return;
    mt_session_end();
    mt_part_save(MT_ENDING_NORMAL);
}

void mt_mpi_passing_through(unsigned entry, const struct mt_loaded *definer)
{
    /* Libraries for multiple-precision integers have functions with these names. */
    if (strcmp(mt_mpi_entry_name(entry), "mpi_init") == 0 && !mt_loaded_mentions_pmpi(definer))
        return;
    unsigned routine = mt_mpi_entries[entry].routine;
    if (routine == MT_MPI_Init || routine == MT_MPI_Init_thread || routine == MT_MPI_Session_init)
        begin(definer);
    else if (routine == MT_MPI_Finalize)
        end();
}

/* A program may start MPI by a way that we do not stand in: PMPI_Init, or a library that was opened
 * with RTLD_DEEPBIND. */
static void tell_if_missed(void)
{
    struct mt_loaded library;
    int initialized = 0;
    if (told || mt_session.identity.uses_mpi || mt_session.restarting ||
        !mt_loaded_first(MT_MPI_LIBRARY_MARK, &library) || !mt_copy_is_first())
        return;
    int (*is_initialized)(int *) = mt_loaded_definition(&library, "PMPI_Initialized");
    if (is_initialized && is_initialized(&initialized) == 0 && initialized &&
        !atomic_exchange(&told, true))
        mt_warn(MT_MISSED_MPI "the program started MPI without passing through memtrace, so its "
                              "processes were not profiled as one job");
}

/* With a bare LD_PRELOAD, no session has begun, so none stops. */
__attribute__((destructor)) static void tell_at_exit(void)
{
    if (!mt_session.process)
        tell_if_missed();
}

MT_MODULE(mpi_uncounted) = {.stop = tell_if_missed};
