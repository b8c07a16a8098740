/* What changed between two runs, and whether it is more than noise (docs/user/diff.md). */
#ifndef MT_TOOLS_DIFF_COMPARE_H
#define MT_TOOLS_DIFF_COMPARE_H

#include "tools/summary/summary.h"
#include "tools/time/summary.h"

enum mt_scope { MT_SCOPE_JOB, MT_SCOPE_FUNCTION, MT_SCOPE_REGION, MT_SCOPE_MPI, MT_SCOPES };
enum mt_unit { MT_UNIT_SECONDS, MT_UNIT_RATIO, MT_UNIT_COUNT, MT_UNIT_BYTES };
enum mt_change_verdict { MT_SAME, MT_NOISE, MT_TOO_SHORT, MT_LOWER, MT_HIGHER };

/* Times and counts are means over the ranks. */
struct mt_change {
    const char *measure;
    enum mt_unit unit;
    double before, after;
    double noise; /* the largest difference that is not taken for real */
    enum mt_change_verdict verdict;
};

/* The job, or a function, region or MPI routine of either run. */
struct mt_subject {
    enum mt_scope scope;
    const char *name;
    size_t count;
    struct mt_change changes[3 + MT_SHOWN_PARTS + MT_MOST_CACHES]; /* its time comes first */
};

struct mt_comparison {
    struct mt_subject *items; /* by scope; then those with a real change, then by change in time */
    size_t count;
};

/* A change must exceed both its sampling error and `threshold`, the fraction by which two runs of
 * one program may differ. A change of time must exceed `time_allowance` more. Miss ratios are
 * for the caches of `before`. The job is the first item. Free the items afterwards. */
struct mt_comparison mt_compare(const struct mt_summary *before, const struct mt_summary *after,
                                double threshold, double time_allowance);

static inline bool mt_is_real(const struct mt_change *change)
{
    return change->verdict >= MT_LOWER;
}

#endif
