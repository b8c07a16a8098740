/* The events that Linux itself names, which PAPI calls perf::NAME. They need no PAPI, which refuses
 * even the software ones on a CPU that it does not know. */
#ifndef MT_HPMPROF_KERNEL_EVENTS_H
#define MT_HPMPROF_KERNEL_EVENTS_H

#include "sampling/perf.h"

/* Sets the type and the config of a zeroed `attributes`, if `name` is such an event. Letter case,
 * the prefix, and the choice of - or _ do not matter. */
bool mt_kernel_event(const char *name, struct perf_event_attr *attributes);

/* Why the event would always count 0 in user mode; or NULL. */
const char *mt_kernel_event_refusal(const struct perf_event_attr *attributes);

/* What an errno value from perf_event_open means for the user. */
const char *mt_kernel_event_error(int error);

#endif
