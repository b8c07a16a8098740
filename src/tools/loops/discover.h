/* Finds the loops in the machine code of every function that ran, and gives each its share of the
 * profile's samples, accesses and counted blocks. */
#ifndef MT_TOOLS_LOOPS_DISCOVER_H
#define MT_TOOLS_LOOPS_DISCOVER_H

#include "tools/loops/loops.h"

/* Fills in `all`, in no order, with all that needs no ceilings, and the job's totals. */
void mt_discover_loops(struct mt_loop_summary *loops, struct mt_view *view);

#endif
