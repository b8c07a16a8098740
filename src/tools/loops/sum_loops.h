/* Makes the summary of a job's loops. */
#ifndef MT_TOOLS_LOOPS_SUM_LOOPS_H
#define MT_TOOLS_LOOPS_SUM_LOOPS_H

#include "tools/loops/loops.h"
#include "tools/summary/summary.h"

/* Sets summary->loops. Call it after the parts that charge waits and idle time to the view's lines.
 * It takes its ceilings from mt_machine_for, which may calibrate this machine. */
void mt_sum_loops(struct mt_summary *summary);
void mt_loop_summary_free(struct mt_loop_summary *loops);

#endif
