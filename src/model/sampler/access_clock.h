/* A clock that counts a thread's accesses. Within a window they are counted. Between windows they
 * are estimated, from the thread's CPU time and the rate that the last window measured. Reuse times
 * that a watchpoint measures are differences on this clock. Signal-safe. */
#ifndef MT_MODEL_SAMPLER_ACCESS_CLOCK_H
#define MT_MODEL_SAMPLER_ACCESS_CLOCK_H

#include "model/estimate/evidence.h"
#include "model/sampler/machine.h"

struct mt_access_clock {
    struct mt_access_time now;
    uint64_t cpu_ns; /* the thread's CPU clock when `now` was right */
    double rate;     /* accesses in a nanosecond, as last measured */
    double in_mpi;   /* the recent share of ticks that found the thread in MPI */
    uint64_t ticks;  /* that fell outside windows */
};

/* The clock's reading in a signal handler outside any window. `tick` is the latest one. */
struct mt_access_time mt_access_clock_read(const struct mt_access_clock *clock,
                                           const struct mt_sampler_tick *tick, uint64_t cpu_ns);

/* Its reading after `accesses` more, which a window has counted. */
struct mt_access_time mt_access_clock_after(const struct mt_access_clock *clock, double accesses);
void mt_access_clock_add(struct mt_access_clock *clock, double accesses);

/* Brings the clock up to a tick that falls outside any window. */
void mt_access_clock_advance(struct mt_access_clock *clock, const struct mt_sampler_tick *tick,
                             uint64_t cpu_ns);

#endif
