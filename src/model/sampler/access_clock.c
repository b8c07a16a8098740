#include "model/sampler/access_clock.h"

#include "model/tuning.h"

struct mt_access_time mt_access_clock_read(const struct mt_access_clock *clock,
                                           const struct mt_sampler_tick *tick, uint64_t cpu_ns)
{
    /* No two ticks are more than two periods apart. Any further CPU time was spent in the kernel or
     * with collection off, where accesses do not count. */
    double ns = MT_MIN((double)(cpu_ns - clock->cpu_ns), 2 * tick->period_ns);
    /* The way into this handler, which is half of a tick's cost, was not the application's time. */
    ns = (1 - clock->in_mpi) * MT_MAX(ns - tick->cost_ns / 2, 0);
    return (struct mt_access_time){clock->now.accesses + clock->rate * ns, clock->now.ns + ns};
}

struct mt_access_time mt_access_clock_after(const struct mt_access_clock *clock, double accesses)
{
    return (struct mt_access_time){clock->now.accesses + accesses,
                                   clock->now.ns + (clock->rate > 0 ? accesses / clock->rate : 0)};
}

void mt_access_clock_add(struct mt_access_clock *clock, double accesses)
{
    clock->now = mt_access_clock_after(clock, accesses);
}

void mt_access_clock_advance(struct mt_access_clock *clock, const struct mt_sampler_tick *tick,
                             uint64_t cpu_ns)
{
    clock->now = mt_access_clock_read(clock, tick, cpu_ns);
    clock->cpu_ns = cpu_ns;
    clock->ticks++;
    clock->in_mpi +=
        (tick->in_mpi - clock->in_mpi) / MT_MIN((double)clock->ticks + 1, mt_tuning.outside_memory);
}
