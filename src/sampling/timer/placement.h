/* What the machine and the rank's cgroup offer it, and on which NUMA nodes its memory lies. */
#ifndef MT_SAMPLING_TIMER_PLACEMENT_H
#define MT_SAMPLING_TIMER_PLACEMENT_H

#include "profile/profile.h"

/* Reads what does not change. Call it once in a session. */
void mt_placement_prepare(void);

/* Fills in the row's facts about the machine, and adds the rows of the numa table. Signal-safe. */
void mt_placement_collect(struct mt_profile *profile, struct mt_placement_row *row);

#endif
