/* The `conflict` and `tlb` findings (docs/user/caches.md). */
#ifndef MT_TOOLS_CACHES_FAULTS_H
#define MT_TOOLS_CACHES_FAULTS_H

#include "tools/findings/findings.h"

/* Call it after the rules on loops' locality, whose findings it takes into account. */
void mt_find_cache_faults(struct mt_findings *findings, const struct mt_summary *summary);

#endif
