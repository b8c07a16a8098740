/* The model gives a loop's time before and after a repair, but real loops take longer than it says.
 * So the measured time is scaled by the ratio of the two. */
#include "tools/loops/gain.h"

#include "tools/cli/cli.h"
#include "tools/loops/demand.h"
#include "tools/time/summary.h"

#include <math.h>
#include <string.h>

/* A loop that takes longer than this many times its modelled time is held up by something that the
 * model lacks, such as mispredicted branches. The repair is not credited with that part. */
static const double MOST_STRETCH = 3;
/* The low end of an interval allows for a repair that achieves only half of what is modelled. */
static const double LEAST_ACHIEVED = 0.5;

double mt_loop_elapsed_share(const struct mt_summary *summary, const struct mt_loop *loop)
{
    const struct mt_loop_summary *loops = summary->loops;
    /* Without the division of time, only the CPU time is known to be the job's own. */
    if (loops->exact || !summary->time)
        return mt_loop_time_share(loops, loop->seconds);
    /* Time without a CPU shrinks with the work, so it is left out of the whole. */
    double ranks = (double)summary->ranks.count;
    double preempted_s = fmax(summary->time->job.part_s[MT_SHOWN_PREEMPTED], 0) * ranks;
    double idle_s = fmax(summary->time->idle_threads_s, 0) * ranks;
    double elapsed_s = summary->ranks.collecting_s - preempted_s;
    double all_threads_s = fmax(elapsed_s, loops->seconds);
    if (!(all_threads_s > 0))
        return 0;
    return fmin(loop->seconds / all_threads_s + loop->caused_wait_s / fmax(elapsed_s, 1e-9) +
                    loop->caused_idle_s / (all_threads_s + idle_s),
                1);
}

struct mt_gain mt_loop_gain(const struct mt_summary *summary, const struct mt_loop *loop,
                            const struct mt_demand *after)
{
    double before_s = mt_demand_s(&loop->demand), saved_s = before_s - mt_demand_s(after);
    if (!(saved_s > 0) || !(loop->seconds > 0))
        return (struct mt_gain){0};
    /* These three are shares of the loop's time. At best, it would run at its new ceiling. */
    double likely = saved_s / fmax(before_s, loop->seconds / MOST_STRETCH);
    double least = LEAST_ACHIEVED * saved_s / fmax(before_s, loop->seconds);
    double most = 1 - fmax(mt_demand_core_s(after), mt_demand_memory_s(after)) / loop->seconds;
    /* A count of n ticks has a standard error of its square root, less if they are most of all. */
    double share = mt_loop_elapsed_share(summary, loop);
    double error =
        summary->loops->exact ? 0 : 2 * sqrt((1 - share) / fmax((double)loop->samples, 1));
    return (struct mt_gain){share * likely, share * least * fmax(1 - error, 0),
                            fmin(share * fmax(most, likely) * (1 + error), 1)};
}

struct mt_gain mt_loop_gain_with_excess(const struct mt_summary *summary,
                                        const struct mt_loop *loop, const struct mt_demand *after)
{
    struct mt_gain gain = mt_loop_gain(summary, loop, after);
    if (!(loop->seconds > 0))
        return gain;
    double left = MOST_STRETCH * mt_demand_s(after) / loop->seconds;
    gain.value = fmax(gain.value, mt_loop_elapsed_share(summary, loop) * (1 - left));
    gain.high = fmax(gain.high, gain.value);
    return gain;
}

struct mt_loop_access *mt_copy_accesses(const struct mt_loop *loop)
{
    struct mt_loop_access *copy = mt_allocate(loop->accesses.count, sizeof *copy);
    if (loop->accesses.count)
        memcpy(copy, loop->accesses.items, loop->accesses.count * sizeof *copy);
    return copy;
}
