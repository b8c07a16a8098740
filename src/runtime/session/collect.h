/* Turns what the modules hold into the rank's profile. */
#ifndef MT_RUNTIME_SESSION_COLLECT_H
#define MT_RUNTIME_SESSION_COLLECT_H

#include "profile/profile.h"

/* Adds everything that this rank knows to `profile`. Signal-safe, and callable at any time. */
void mt_session_collect(struct mt_profile *profile, enum mt_ending ending);

/* Adds a note if child processes that the profile lacks did much, beside what it has. */
void mt_collect_note_children(struct mt_profile *profile, double missed_s, double profiled_s);

/* Makes the rank's times and resource usage count from now. */
void mt_collect_restart(void);

#endif
