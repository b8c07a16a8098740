/* MEMTRACE_SAVE_TRACE: each rank's file of sampled accesses. */
#ifndef MT_OUTPUT_TRACE_SAVED_H
#define MT_OUTPUT_TRACE_SAVED_H

#include "runtime/session/samples.h"

/* Adds a sample that the hardware measured, if a trace is being saved. Signal-safe. */
void mt_saved_trace_add(struct mt_thread *thread, const struct mt_sample *sample);

#endif
