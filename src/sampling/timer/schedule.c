#include "sampling/timer/schedule.h"

#include "base/random.h"

uint64_t mt_schedule_time(const struct mt_schedule *schedule, uint64_t instant)
{
    /* Evenly spaced instants would meet a periodic program in the same place each time. So each
     * gets a random delay of up to half a period, which keeps neighbours apart. A second delay
     * rises to a whole period and falls again over 38 instants, so that every phase is met. */
    enum { DRIFT_STEPS = 19 };
    uint64_t period = schedule->period_ns, step = instant % (2 * DRIFT_STEPS);
    uint64_t drift = period * MT_MIN(step, 2 * DRIFT_STEPS - step) / DRIFT_STEPS;
    return instant * period + drift + mt_hash(schedule->seed + instant) % (period / 2);
}

uint64_t mt_schedule_next(const struct mt_schedule *schedule, uint64_t ns)
{
    uint64_t instant = MT_MAX(ns / schedule->period_ns, (uint64_t)2) - 2;
    while (mt_schedule_time(schedule, instant) < ns)
        instant++;
    return instant;
}
