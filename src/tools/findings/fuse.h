/* The `fuse` finding: one loop streams arrays that the loop before it has just streamed. */
#ifndef MT_TOOLS_FINDINGS_FUSE_H
#define MT_TOOLS_FINDINGS_FUSE_H

#include "tools/findings/findings.h"

/* It passes over the loops that are `blamed` already, and sets those that it blames. */
void mt_find_loops_to_fuse(struct mt_findings *findings, const struct mt_summary *summary,
                           bool *blamed);

#endif
