#include "tools/trace/verdict.h"

enum { FEWEST_STEPS = 16 };

static enum mt_pattern pattern_seen(const struct mt_trace_site *site)
{
    const struct mt_step_counts *steps = &site->steps.counts;
    bool mostly_still = steps->still >= FEWEST_STEPS && steps->still > steps->moves;
    if (site->flags & MT_SITE_FIXED)
        return MT_PATTERN_CONSTANT;
    /* A pointer that its loop leaves alone may still differ from one call to the next. */
    if (mostly_still && site->pattern == MT_PATTERN_CONSTANT)
        return MT_PATTERN_CONSTANT;
    if (steps->moves >= FEWEST_STEPS)
        return mt_steps_motion(steps);
    /* Samples can be too short to see an outer loop's step. */
    return mostly_still && site->pattern != MT_PATTERN_STRIDED ? MT_PATTERN_CONSTANT : MT_PATTERNS;
}

enum mt_site_verdict mt_site_correct(struct mt_trace_site *site)
{
    enum mt_pattern given = site->pattern, seen = pattern_seen(site);
    if (seen == MT_PATTERNS)
        return MT_VERDICT_UNTESTED;
    site->pattern = seen;
    site->stride = seen == MT_PATTERN_STRIDED ? site->steps.counts.stride : 0;
    if (given == MT_PATTERNS)
        return MT_VERDICT_LEARNT;
    return seen == given ? MT_VERDICT_CONFIRMED : MT_VERDICT_CONTRADICTED;
}
