/* Applies every rule, and orders what they find. */
#include "base/sort.h"
#include "tools/caches/faults.h"
#include "tools/cli/cli.h"
#include "tools/findings/rules.h"
#include "tools/time/rules.h"

#include <stdlib.h>
#include <string.h>

/* A finding whose gain cannot be predicted follows those whose gain can. */
static int by_gain(const void *left, const void *right)
{
    const struct mt_finding *a = left, *b = right;
    int order = MT_COMPARE(b->gain.value, a->gain.value);
    order = order ? order : MT_COMPARE(b->share, a->share);
    order = order ? order : strcmp(a->kind, b->kind);
    return order ? order : MT_COMPARE(a->spot.line, b->spot.line);
}

struct mt_findings mt_find(const struct mt_summary *summary)
{
    struct mt_findings findings = {mt_allocate(1, sizeof *findings.items), 0};
    mt_find_locality_faults(&findings, summary);
    mt_find_scalar_loops(&findings, summary);
    mt_find_cache_faults(&findings, summary);
    mt_find_false_sharing(&findings, summary);
    mt_find_imbalance(&findings, summary);
    mt_find_lost_time(&findings, summary);
    mt_find_placement(&findings, summary);
    mt_find_tiny_messages(&findings, summary);
    qsort(findings.items, findings.count, sizeof *findings.items, by_gain);
    return findings;
}
