/* PAPI, which is loaded only when an event is first looked up, so that a job without counters never
 * depends on it. Functions that return text give NULL for success, and otherwise the cause. */
#ifndef MT_HPMPROF_PAPI_H
#define MT_HPMPROF_PAPI_H

#include "sampling/perf.h"

/* A zeroed struct is a closed set. */
struct mt_papi_set {
    int handle;
    bool open, started;
};

/* Whether PAPI knows the event on this machine, and whether it is an uncore event. */
const char *mt_papi_find(const char *name, bool *uncore);

/* Adds an event of thread `tid`, or with 0 an uncore event. A set holds events of one `tid`. */
const char *mt_papi_add(struct mt_papi_set *set, const char *name, int tid);

/* Any thread may call these, but only one at a time. */
const char *mt_papi_start(struct mt_papi_set *set);
bool mt_papi_read(const struct mt_papi_set *set, long long *values);
void mt_papi_close(struct mt_papi_set *set);

/* Releases what PAPI holds for the calling thread, whose sets are closed. */
void mt_papi_leave_thread(void);

/* Calls `visit` with the name of each uncore event. */
const char *mt_papi_each_uncore(void (*visit)(const char *name, void *context), void *context);

/* Fills in a zeroed `attributes`, with which perf_event_open counts this core event. */
const char *mt_papi_encode(const char *name, struct perf_event_attr *attributes);

#endif
