/* Event counts for the whole run and each region. Call these in a running session, between
 * mt_thread_enter and mt_thread_leave. */
#ifndef MT_HPMPROF_COUNTERS_H
#define MT_HPMPROF_COUNTERS_H

#include "base/compiler.h"

/* Starts counting, if the settings have not; and again, should the session begin again. */
void mt_counters_want(void);

/* Reads the counters for the last time. */
void mt_counters_finish(void);

/* Whether the application's own regions are counted. They are at the start. */
void mt_counters_enable(bool on);

/* Forgets what a region has counted. */
void mt_counters_reset(uint32_t region);

#endif
