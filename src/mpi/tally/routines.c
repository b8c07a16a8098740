#include "mpi/tally/routines.h"

#include "base/printable.h"
#include "base/words.h"
#include "profile/balance.h"
#include "profile/events.h"
#include "runtime/session/notes.h"

#include <strings.h>

#define ROUTINE_NAME(name) #name,
static const char *const names[] = {MT_MPI_ROUTINES(ROUTINE_NAME) MT_SYNCHRONIZATION};

const char *mt_mpi_name(unsigned routine)
{
    return names[routine];
}

bool mt_mpi_is_io(unsigned routine)
{
    return mt_routine_is_io(names[routine]);
}

int mt_mpi_event_id(unsigned routine)
{
    static _Atomic uint16_t known[MT_LENGTH(names)]; /* the id + 1 */
    if (!known[routine]) {
        int id = mt_classic_id(names[routine]);
        known[routine] = (uint16_t)(1 + (id >= 0 ? (unsigned)id : MT_CLASSIC_ROUTINES + routine));
    }
    return known[routine] - 1;
}

/* What follows `start` in the routine's name, or NULL if the name does not start so. */
static const char *rest_of_name(unsigned routine, const char *start)
{
    const char *name = names[routine];
    if (strncasecmp(start, "MPI", 3) != 0)
        name = strchr(name, '_') + 1;
    return strncasecmp(name, start, strlen(start)) == 0 ? name + strlen(start) : NULL;
}

static const char *full_name(const char *entry)
{
    int first = -1;
    for (int routine = 0; routine < MT_MPI_ROUTINE_COUNT; routine++) {
        const char *rest = rest_of_name(routine, entry);
        if (rest && !*rest)
            return names[routine];
        if (rest && (first < 0 || mt_mpi_event_id(routine) < mt_mpi_event_id(first)))
            first = routine;
    }
    return first < 0 ? NULL : names[first];
}

void mt_mpi_mark_listed(const char *variable, const char *list,
                        bool marks[static MT_MPI_ROUTINE_COUNT])
{
    for (char entry[64]; mt_next_word(&list, entry, sizeof entry);) {
        const char *name = full_name(entry);
        if (!name)
            mt_warn_job("%s: \"%s\" is not an MPI routine, and is ignored", variable,
                        MT_PRINTABLE(entry));
        for (unsigned routine = 0; name && routine < MT_MPI_ROUTINE_COUNT; routine++) {
            const char *rest = rest_of_name(routine, name);
            marks[routine] |= rest && (!*rest || strcmp(rest, "_c") == 0);
        }
    }
}
