/* The caches that a report predicts for, and its section on misses (docs/user/caches.md). */
#ifndef MT_TOOLS_CACHES_CACHES_H
#define MT_TOOLS_CACHES_CACHES_H

#include "tools/report/page.h"
#include "tools/summary/summary.h"

#include <jansson.h>

/* Makes later summaries predict for the caches in `spec` (spec.h). A bad one is a usage error. */
void mt_caches_choose(const char *spec);

/* Turns the summary's caches into those that each thread had, or into the chosen ones. The loops
 * must have been summed. */
void mt_sum_caches(struct mt_summary *summary);

/* The source lines and objects whose misses cost most, with their conflict and TLB misses. */
void mt_print_costly_misses(const struct mt_page *page, const struct mt_summary *summary);

json_t *mt_caches_json(const struct mt_summary *summary);
json_t *mt_tlb_json(const struct mt_summary *summary);

#endif
