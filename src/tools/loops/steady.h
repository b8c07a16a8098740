/* Makes a function's counts steadier by tying them to its ticks.
 *
 * A count is the sum over windows of a speed times the time that the window stands for. Most of its
 * noise is in that time: only some ticks get a window, and chance decides in which loops those
 * land. All ticks tell a loop's time much better. So where a loop runs for long at a stretch, its
 * counts are scaled by its ticks' time over its windows' time. Statisticians call this a ratio
 * estimate. */
#ifndef MT_TOOLS_LOOPS_STEADY_H
#define MT_TOOLS_LOOPS_STEADY_H

#include "tools/loops/counts.h"

/* What the block table says of a function's loop, beside the passes of its instructions. */
struct mt_loop_windows {
    struct mt_passes seconds; /* that its windows stand for */
    double untimed;           /* instructions that came with no such time */
};

/* `loops` and `windows` have an item for each of the nest's loops, and `passes` for each of its
 * instructions. `own_share` is the part of the ticks' time that was not memtrace's. Scales the
 * passes and the loops' accesses, and sets each loop's `time_error` and `few_windows`. */
void mt_steady_counts(const struct mt_nest *nest, struct mt_loop *const *loops,
                      const struct mt_loop_windows *windows, struct mt_passes *passes,
                      double own_share);

#endif
