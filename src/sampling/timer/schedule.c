#include "sampling/timer/schedule.h"

#include "base/random.h"

uint64_t mt_schedule_time(const struct mt_schedule *schedule, uint64_t instant)
{
    /* Jitter of half a period, on a slow drift of a whole one, keeps a periodic program from being
     * met in the same place each time, while no two instants come close together. */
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
