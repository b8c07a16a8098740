/* The routines of the installed MPI, by number. */
#ifndef MT_MPI_TALLY_ROUTINES_H
#define MT_MPI_TALLY_ROUTINES_H

#include "base/compiler.h"
#include "generated/routine_list.h"

#define MT_MPI_ROUTINE_ID(name) MT_##name,
enum mt_mpi_routine {
    MT_MPI_ROUTINES(MT_MPI_ROUTINE_ID) MT_MPI_ROUTINE_COUNT,
    MT_MPI_SYNCHRONIZATION = MT_MPI_ROUTINE_COUNT, /* no routine: COLLECTIVE_BARRIER's wait */
};

/* All of these are signal-safe. */
const char *mt_mpi_name(unsigned routine);
bool mt_mpi_is_io(unsigned routine);

/* Its id in the event trace (profile/events.h). Reports list routines in this order. */
int mt_mpi_event_id(unsigned routine);

/* Sets marks[routine] for each routine in the value of the setting `variable`, with its large-count
 * form. Letter case and MPI_ do not matter. An entry that is no routine's name stands for the first
 * that starts with it; if there is none, it gives a warning. */
void mt_mpi_mark_listed(const char *variable, const char *list,
                        bool marks[static MT_MPI_ROUTINE_COUNT]);

#endif
