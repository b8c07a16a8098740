/* A note that starts with MT_MISSED_MPI says why a program's MPI calls were not all counted. Its
 * waits may then look like computing, so the report shows that note at its top. */
#ifndef MT_PROFILE_MISSED_MPI_H
#define MT_PROFILE_MISSED_MPI_H

#include "profile/profile.h"

#include <string.h>

#define MT_MISSED_MPI "MPI calls are missing from the profile: "

/* The text of that note, or NULL. */
static inline const char *mt_profile_missed_mpi(const struct mt_profile *profile)
{
    MT_EACH_ROW(note, profile, note) {
        const char *text = mt_profile_string(profile, note->text);
        if (strncmp(text, MT_MISSED_MPI, strlen(MT_MISSED_MPI)) == 0)
            return text;
    }
    return NULL;
}

#endif
