/* The instants of this session, and what the main thread was doing at each. Signal-safe.
 *
 * Times are in nanoseconds after the job's epoch (mt_session.identity.epoch_ns). */
#ifndef MT_SAMPLING_TIMER_INSTANTS_H
#define MT_SAMPLING_TIMER_INSTANTS_H

#include "model/time/instant_log.h"
#include "model/time/parts.h"
#include "sampling/timer/schedule.h"

/* A hundred instants a second, as in gprof, at the default budget of 3%. */
enum { MT_USUAL_PERIOD_NS = 10000000 };

/* The session's schedule. It is the same on all ranks, and exists even if there are no ticks. */
struct mt_schedule mt_instants_schedule(void);

/* When `instant` falls; and the first instant that falls at `ns` or later. */
uint64_t mt_instant_time(uint64_t instant);
uint64_t mt_instant_next(uint64_t ns);

/* This rank's log holds the multiples of this power of two. It grows as the run goes on. */
uint64_t mt_instants_stride(void);

/* False if the thread was not seen at `instant`. The state's `path` is for mt_paths_export. Its
 * `part` is MT_TIME_PREEMPTED whenever the thread was waiting for a CPU, even inside MPI. */
bool mt_instant_of(uint64_t instant, struct mt_instant_state *state);

/* The same for the latest instant at which the thread was seen. */
bool mt_instant_latest(struct mt_instant_state *state);

/* Threads are sampled only at the multiples of this: 1, or 2 where interrupts are dear. */
unsigned mt_instants_used(void);
void mt_instants_use_every(unsigned stride);

void mt_instants_record(uint64_t instant, struct mt_instant_state state);

#endif
