#include "mpi/front/entries.h"

#include <stdlib.h>
#include <string.h>

void *_Atomic mt_mpi_targets[MT_MPI_ENTRY_COUNT];
void *_Atomic mt_mpi_next[MT_MPI_ENTRY_COUNT];
MT_THREAD_LOCAL unsigned mt_mpi_entered;
void *_Atomic mt_mpi_entered_wrappers[MT_MPI_ENTRY_COUNT];
bool mt_mpi_behind_tool[MT_MPI_ENTRY_COUNT];

static int compare_name(const void *name, const void *entry)
{
    return strcmp(name, mt_mpi_entry_names + ((const struct mt_mpi_entry *)entry)->name_at);
}

int mt_mpi_entry_named(const char *name)
{
    if (!(name[0] == 'M' && name[1] == 'P' && name[2] == 'I') &&
        !(name[0] == 'm' && name[1] == 'p' && name[2] == 'i'))
        return -1;
    const struct mt_mpi_entry *entry =
        bsearch(name, mt_mpi_entries, MT_MPI_ENTRY_COUNT, sizeof *entry, compare_name);
    return entry ? (int)(entry - mt_mpi_entries) : -1;
}
