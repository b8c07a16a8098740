/* What a report calls the job. */
#ifndef MT_PROFILE_TITLE_H
#define MT_PROFILE_TITLE_H

#include "profile/profile.h"

enum { MT_TITLE_SIZE = 2048 };

/* The job's command line. If its ranks ran several, they are joined by " : " as for mpirun, each
 * with its number of ranks, in the order of their first ranks. Where there are many, as when each
 * rank has arguments of its own, one line stands for each executable. Returns `title`. */
const char *mt_profile_title(const struct mt_profile *profile, char title[static MT_TITLE_SIZE]);

#endif
