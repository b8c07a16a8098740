/* The life cycle of profiling in one process. The caller, the MPI layer or serial.c, goes through
 *
 *     prepare, begin, [set_collecting...], end, collect, [gather], publish
 *
 * or, after `end`, calls mt_part_save in place of the rest. Calls from `begin` on belong between
 * mt_thread_enter and mt_thread_leave. */
#ifndef MT_RUNTIME_SESSION_SESSION_H
#define MT_RUNTIME_SESSION_SESSION_H

#include "runtime/session/collect.h"
#include "runtime/session/module.h"
#include "runtime/session/state.h"

/* Loads the settings, warning about bad ones if `warn`. */
void mt_session_load_settings(bool warn);

/* The same, and it fixes the output folder. */
void mt_session_prepare(bool warn);

void mt_session_begin(const struct mt_identity *identity);

/* MPI_Pcontrol(0) and (1). The first call with `on` also discards what was gathered. */
void mt_session_set_collecting(bool on);

/* Stops every module. */
void mt_session_end(void);

/* Lets the modules write their files and, given the job's profile, writes the data file. Returns
 * false if that could not be written. Once it has been, every rank calls mt_part_discard. */
bool mt_session_publish(const struct mt_outcome *outcome);

#endif
