/* Applies every rule, and orders what they find. */
#include "base/sort.h"
#include "tools/caches/faults.h"
#include "tools/cli/cli.h"
#include "tools/findings/rules.h"
#include "tools/time/rules.h"

#include <stdlib.h>
#include <string.h>

/* Where no gain can be predicted, as in an older data file, the time spent there stands in for it.
 */
static double weight(const struct mt_finding *finding)
{
    return mt_has_gain(finding) ? finding->gain.value : finding->share;
}

static int by_gain(const void *left, const void *right)
{
    const struct mt_finding *a = left, *b = right;
    int order = MT_COMPARE(weight(b), weight(a));
    order = order ? order : MT_COMPARE(b->share, a->share);
    order = order ? order : strcmp(a->kind, b->kind);
    return order ? order : MT_COMPARE(a->spot.line, b->spot.line);
}

/* A gather over a large array misses the TLB too, and its remedies cure both. */
static bool is_part_of_a_gather(const struct mt_finding *finding, const struct mt_finding *larger,
                                size_t count)
{
    for (size_t i = 0; i < count && strcmp(finding->kind, "tlb") == 0; i++)
        if (strcmp(larger[i].kind, "gather") == 0 &&
            larger[i].spot.function == finding->spot.function)
            return true;
    return false;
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
    size_t kept = 0;
    for (size_t i = 0; i < findings.count; i++)
        if (!is_part_of_a_gather(&findings.items[i], findings.items, kept))
            findings.items[kept++] = findings.items[i];
    findings.count = kept;
    return findings;
}
