#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/findings/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A line that is inlined into several functions is still one thing to fix. */
static bool is_same_fault(const struct mt_finding *a, const struct mt_finding *b)
{
    return a->spot.file && a->spot.file == b->spot.file && a->spot.line == b->spot.line &&
           strcmp(a->kind, b->kind) == 0;
}

void mt_findings_offer(struct mt_findings *findings, const struct mt_finding *finding)
{
    if (!(finding->share >= MT_LEAST_FINDING_SHARE))
        return;
    for (struct mt_finding *known = findings->items; known < findings->items + findings->count;
         known++)
        if (is_same_fault(known, finding)) {
            double share = fmin(known->share + finding->share, 1);
            *known = finding->share > known->share ? *finding : *known;
            known->share = share;
            return;
        }
    findings->items = mt_reallocate(findings->items, findings->count + 1, sizeof *finding);
    findings->items[findings->count] = *finding;
    findings->items[findings->count++].share = fmin(finding->share, 1);
}

static int by_share(const void *left, const void *right)
{
    const struct mt_finding *a = left, *b = right;
    int order = MT_COMPARE(b->share, a->share);
    order = order ? order : strcmp(a->kind, b->kind);
    return order ? order : MT_COMPARE(a->spot.line, b->spot.line);
}

struct mt_findings mt_find(const struct mt_summary *summary)
{
    struct mt_findings findings = {mt_allocate(1, sizeof *findings.items), 0};
    mt_find_locality_faults(&findings, summary);
    mt_find_false_sharing(&findings, summary);
    mt_find_imbalance(&findings, summary);
    mt_find_tiny_messages(&findings, summary);
    qsort(findings.items, findings.count, sizeof *findings.items, by_share);
    return findings;
}

void mt_findings_free(struct mt_findings *findings)
{
    free(findings->items);
}

const char *mt_object_text(struct mt_view *view, const struct mt_entry *object)
{
    switch (object->kind) {
    case MT_OBJECT_HEAP:
        return mt_view_name(view, "the array allocated at %s", object->name);
    case MT_OBJECT_STATIC:
        return mt_view_name(view, "the variable %s", object->name);
    case MT_OBJECT_STACK:
        return "the stack";
    default:
        return mt_view_name(view, "the array %s", object->name);
    }
}

const char *mt_no_findings_text(const struct mt_summary *summary)
{
    const struct mt_locality *memory = &summary->view->total.memory;
    if (!(memory->accesses > 0))
        return "None in communication. No memory access was sampled, so locality was not judged.";
    if (mt_locality_accesses(memory).too_short)
        return "None, but the run was too short to judge its locality. Run longer, or raise the "
               "budget, as in MEMTRACE_OVERHEAD=30.";
    return "None: no fault of the known kinds takes 3% of the run.";
}
