/* The instants at which every thread of every rank is sampled. They depend only on what the ranks
 * share, so no rank is slowed while the others are not. */
#ifndef MT_SAMPLING_TIMER_SCHEDULE_H
#define MT_SAMPLING_TIMER_SCHEDULE_H

#include "base/compiler.h"

struct mt_schedule {
    uint64_t seed, period_ns; /* instants are this far apart on average */
};

/* When an instant falls, in nanoseconds after the job's epoch. */
uint64_t mt_schedule_time(const struct mt_schedule *schedule, uint64_t instant);

/* The first instant that falls at `ns` or later. */
uint64_t mt_schedule_next(const struct mt_schedule *schedule, uint64_t ns);

#endif
