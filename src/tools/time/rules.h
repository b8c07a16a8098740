/* The findings that follow from the division of time (docs/user/time.md). */
#ifndef MT_TOOLS_TIME_RULES_H
#define MT_TOOLS_TIME_RULES_H

#include "tools/findings/rules.h"

/* `blocked`, `system-calls`, `page-faults` and `idle-threads`. */
void mt_find_lost_time(struct mt_findings *findings, const struct mt_summary *summary);

/* `placement`: threads that wait for a CPU, and memory on a remote NUMA node. */
void mt_find_placement(struct mt_findings *findings, const struct mt_summary *summary);

#endif
