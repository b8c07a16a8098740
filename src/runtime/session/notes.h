/* What was lost or fell back, for the report. Signal-safe. */
#ifndef MT_RUNTIME_SESSION_NOTES_H
#define MT_RUNTIME_SESSION_NOTES_H

#include "base/compiler.h"

/* Records a note, given as to mt_format, and counts its repeats. Ranks merge notes by their text,
 * so leave out what differs between ranks. It costs a few system calls: to count in a hot path,
 * keep a number and call mt_note_add from `collect`. */
void mt_note(const char *format, ...) MT_PRINTF(1, 2);

/* The same, and the first time also a line on this rank's standard error. */
void mt_warn(const char *format, ...) MT_PRINTF(1, 2);

/* mt_warn on rank 0 and mt_note elsewhere, for what all ranks are likely to meet alike. */
void mt_warn_job(const char *format, ...) MT_PRINTF(1, 2);

/* Adds a note that applied `times` times straight to this rank's profile; nothing if 0. */
struct mt_profile;
void mt_note_add(struct mt_profile *profile, uint64_t times, const char *text);

#endif
