/* Keeps the findings that are worth a user's attention, and each fault once. */
#include "tools/cli/cli.h"
#include "tools/findings/rules.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool mt_has_gain(const struct mt_finding *finding)
{
    return finding->gain.high > 0;
}

const struct mt_spot *mt_finding_cause(const struct mt_finding *finding)
{
    return finding->cause.function ? &finding->cause : &finding->spot;
}

static bool is_worth_attention(const struct mt_finding *finding)
{
    return mt_has_gain(finding) ? finding->gain.value >= MT_LEAST_GAIN
                                : finding->share >= MT_LEAST_FINDING_SHARE;
}

/* A line that is inlined into several functions is still one thing to fix. */
static bool is_same_fault(const struct mt_finding *a, const struct mt_finding *b)
{
    const struct mt_spot *a_cause = mt_finding_cause(a), *b_cause = mt_finding_cause(b);
    return a_cause->file && a_cause->file == b_cause->file && a_cause->line == b_cause->line &&
           strcmp(a->kind, b->kind) == 0;
}

/* The larger of the two supplies the words. No share can exceed the whole run. */
static struct mt_finding joined(const struct mt_finding *a, const struct mt_finding *b)
{
    struct mt_finding sum = b->share > a->share ? *b : *a;
    sum.share = fmin(a->share + b->share, 1);
    sum.gain = mt_gain_sum(a->gain, b->gain);
    return sum;
}

void mt_findings_offer(struct mt_findings *findings, const struct mt_finding *finding)
{
    if (!is_worth_attention(finding))
        return;
    for (size_t i = 0; i < findings->count; i++)
        if (is_same_fault(&findings->items[i], finding)) {
            findings->items[i] = joined(&findings->items[i], finding);
            return;
        }
    findings->items = mt_reallocate(findings->items, findings->count + 1, sizeof *finding);
    findings->items[findings->count++] = joined(finding, &(struct mt_finding){0});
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
