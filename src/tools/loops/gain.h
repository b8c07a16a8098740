/* What a repair of a loop should save, as a share of the job's elapsed time. */
#ifndef MT_TOOLS_LOOPS_GAIN_H
#define MT_TOOLS_LOOPS_GAIN_H

#include "tools/findings/gain.h"
#include "tools/loops/loops.h"
#include "tools/summary/summary.h"

/* The share of elapsed time that the job would save if the loop took no time at all. It includes
 * what other ranks and threads lose by waiting for it. */
double mt_loop_elapsed_share(const struct mt_summary *summary, const struct mt_loop *loop);

/* For a repair after which the loop would make that demand on the machine (demand.h). */
struct mt_gain mt_loop_gain(const struct mt_summary *summary, const struct mt_loop *loop,
                            const struct mt_demand *after);

/* The same, for a repair that also ends whatever makes the loop much slower than its model. */
struct mt_gain mt_loop_gain_with_excess(const struct mt_summary *summary,
                                        const struct mt_loop *loop, const struct mt_demand *after);

/* A copy of the loop's accesses, to be changed and given to mt_loop_demand. The caller frees it. */
struct mt_loop_access *mt_copy_accesses(const struct mt_loop *loop);

#endif
