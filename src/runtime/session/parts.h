/* A part is one rank's profile in a file of its own, memtrace.J.RANK.part, for jobs that end early
 * or do not gather. It is saved periodically, at exit and on fatal signals. Signal-safe. */
#ifndef MT_RUNTIME_SESSION_PARTS_H
#define MT_RUNTIME_SESSION_PARTS_H

#include "profile/profile.h"

/* Saves the part, over an earlier one of this run. After an early ending has been saved, or the
 * part discarded, periodic saves stop. Does nothing outside a session's own process. */
void mt_part_save(enum mt_ending ending);

/* The job's data file has been written: removes the part, and saves none from now on. */
void mt_part_discard(void);

#endif
