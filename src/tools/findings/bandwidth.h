/* The `bandwidth` finding: loops that have no other fault, and move data as fast as the memory can.
 */
#ifndef MT_TOOLS_FINDINGS_BANDWIDTH_H
#define MT_TOOLS_FINDINGS_BANDWIDTH_H

#include "tools/findings/findings.h"

/* It passes over the loops that are `blamed` already. */
void mt_find_saturated_loops(struct mt_findings *findings, const struct mt_summary *summary,
                             const bool *blamed);

#endif
