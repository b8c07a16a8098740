#include "tools/diff/compare.h"

#include "base/sort.h"
#include "tools/cli/cli.h"
#include "tools/diff/noise.h"
#include "tools/diff/stem.h"
#include "tools/loops/loops.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A 95% interval reaches about two standard errors to either side. */
static const double ERRORS_IN_INTERVAL = 2;
/* A miss ratio that changes by less than one access in a thousand is not worth a verdict. */
static const double LEAST_RATIO = 0.001;

enum { BEFORE, AFTER };

/* What one run has of a subject. */
struct side {
    double time_s; /* summed over ranks */
    uint64_t calls, bytes;
    struct mt_locality memory;
};

struct pairing {
    uint64_t scope;
    const char *name;
    struct side sides[2];
};

struct comparer {
    const struct mt_summary *runs[2];
    double threshold, time_allowance;
    struct mt_table pairings;
};

static struct side *side_of(struct comparer *comparer, int run, enum mt_scope scope,
                            const char *name)
{
    int length = scope == MT_SCOPE_FUNCTION ? mt_stem_length(name) : (int)strlen(name);
    struct pairing key = {.scope = scope,
                          .name = mt_view_name(comparer->runs[BEFORE]->view, "%.*s", length, name)};
    return &((struct pairing *)mt_checked(mt_table_get(&comparer->pairings, &key)))->sides[run];
}

static void add_run(struct comparer *comparer, int run)
{
    const struct mt_summary *summary = comparer->runs[run];
    const struct mt_view *view = summary->view;
    *side_of(comparer, run, MT_SCOPE_JOB, "") =
        (struct side){.time_s = summary->ranks.elapsed_s * (double)summary->ranks.count,
                      .memory = view->total.memory};
    for (size_t i = 0; i < view->functions.count; i++) {
        const struct mt_entry *function = view->functions.items[i];
        struct side *side = side_of(comparer, run, MT_SCOPE_FUNCTION, function->name);
        side->time_s += function->cost.cpu_s;
        mt_locality_add(&side->memory, &function->cost.memory);
    }
    for (size_t i = 0; i < view->regions.count; i++) {
        const struct mt_entry *region = view->regions.items[i];
        *side_of(comparer, run, MT_SCOPE_REGION, region->name) = (struct side){
            .time_s = region->region ? region->region->total_s : 0, .memory = region->cost.memory};
    }
    for (size_t i = 0; i < summary->routines.count; i++) {
        const struct mt_calls *calls = &summary->routines.items[i];
        *side_of(comparer, run, MT_SCOPE_MPI, calls->routine) =
            (struct side){.time_s = calls->time_s, .calls = calls->calls, .bytes = calls->bytes};
    }
}

static double per_rank(const struct comparer *comparer, int run, double total)
{
    return total / (double)MT_MAX(comparer->runs[run]->ranks.count, 1);
}

static struct mt_change judged(struct mt_change change)
{
    double difference = change.after - change.before;
    if (change.verdict == MT_TOO_SHORT || difference == 0)
        return change;
    change.verdict = fabs(difference) <= change.noise ? MT_NOISE
                     : difference < 0                 ? MT_LOWER
                                                      : MT_HIGHER;
    return change;
}

static struct mt_change compare_time(const struct comparer *comparer, const struct pairing *pairing)
{
    const struct side *sides = pairing->sides;
    struct mt_change change = {.measure = "time",
                               .unit = MT_UNIT_SECONDS,
                               .before = per_rank(comparer, BEFORE, sides[BEFORE].time_s),
                               .after = per_rank(comparer, AFTER, sides[AFTER].time_s)};
    double run_s =
        fmin(comparer->runs[BEFORE]->ranks.elapsed_s, comparer->runs[AFTER]->ranks.elapsed_s);
    double error_s = pairing->scope == MT_SCOPE_FUNCTION
                         ? hypot(mt_sampled_time_error(comparer->runs[BEFORE], change.before),
                                 mt_sampled_time_error(comparer->runs[AFTER], change.after))
                         : 0;
    change.noise = mt_time_noise(comparer->threshold + comparer->time_allowance,
                                 fmin(change.before, change.after), run_s, error_s);
    return judged(change);
}

/* A delay of any rank turns up as waiting on the others, so a part's noise is that of the job. */
static void compare_parts(const struct comparer *comparer, struct mt_subject *job)
{
    const struct mt_time_summary *before = comparer->runs[BEFORE]->time;
    const struct mt_time_summary *after = comparer->runs[AFTER]->time;
    for (enum mt_shown_part part = 0; before && after && part < MT_SHOWN_PARTS; part++) {
        struct mt_change change = {.measure = mt_shown_part_name(part),
                                   .unit = MT_UNIT_SECONDS,
                                   .before = before->job.part_s[part],
                                   .after = after->job.part_s[part],
                                   .noise = job->changes[0].noise};
        if (change.before + change.after > 0)
            job->changes[job->count++] = judged(change);
    }
}

static struct mt_change compare_estimates(const struct comparer *comparer, const char *measure,
                                          enum mt_unit unit, const struct mt_estimate sides[2])
{
    double margins[2];
    for (int run = BEFORE; run <= AFTER; run++)
        margins[run] = fmax(sides[run].high - sides[run].value, sides[run].value - sides[run].low);
    double error = MT_NOISE_ERRORS / ERRORS_IN_INTERVAL * hypot(margins[BEFORE], margins[AFTER]);
    double least = comparer->threshold * fmin(sides[BEFORE].value, sides[AFTER].value);
    return judged((struct mt_change){
        measure, unit, sides[BEFORE].value, sides[AFTER].value,
        fmax(fmax(error, least), unit == MT_UNIT_RATIO ? LEAST_RATIO : 0),
        sides[BEFORE].too_short || sides[AFTER].too_short ? MT_TOO_SHORT : MT_SAME});
}

static struct mt_estimate estimate_per_rank(const struct comparer *comparer, int run,
                                            struct mt_estimate total)
{
    double scale = per_rank(comparer, run, 1);
    return (struct mt_estimate){total.value * scale, total.low * scale, total.high * scale,
                                total.too_short};
}

static void compare_instructions(const struct comparer *comparer, struct mt_subject *job)
{
    struct mt_estimate estimates[2];
    for (int run = BEFORE; run <= AFTER; run++)
        estimates[run] = estimate_per_rank(comparer, run, comparer->runs[run]->loops->instructions);
    if (estimates[BEFORE].value > 0 && estimates[AFTER].value > 0)
        job->changes[job->count++] =
            compare_estimates(comparer, "instructions", MT_UNIT_COUNT, estimates);
}

static void compare_memory(const struct comparer *comparer, const struct side sides[2],
                           struct mt_subject *subject)
{
    const struct mt_summary *before = comparer->runs[BEFORE];
    struct mt_estimate estimates[2];
    for (int run = BEFORE; run <= AFTER; run++)
        estimates[run] = estimate_per_rank(comparer, run, mt_locality_accesses(&sides[run].memory));
    subject->changes[subject->count++] =
        compare_estimates(comparer, "accesses", MT_UNIT_COUNT, estimates);
    for (size_t i = 0; i < before->caches.count; i++) {
        const struct mt_cache_row *cache = &before->caches.levels[i];
        for (int run = BEFORE; run <= AFTER; run++)
            estimates[run] = mt_locality_miss_ratio(&sides[run].memory, (double)cache->bytes);
        subject->changes[subject->count++] = compare_estimates(
            comparer, mt_view_name(before->view, "L%" PRIu64 " miss ratio", cache->level),
            MT_UNIT_RATIO, estimates);
    }
}

static struct mt_change compare_exact(const struct comparer *comparer, const char *measure,
                                      enum mt_unit unit, uint64_t before, uint64_t after)
{
    return judged((struct mt_change){measure, unit, per_rank(comparer, BEFORE, (double)before),
                                     per_rank(comparer, AFTER, (double)after), 0, MT_SAME});
}

static struct mt_subject compare_pairing(const struct comparer *comparer,
                                         const struct pairing *pairing)
{
    const struct side *sides = pairing->sides;
    struct mt_subject subject = {
        pairing->scope, pairing->name, 1, {compare_time(comparer, pairing)}};
    if (pairing->scope == MT_SCOPE_JOB) {
        compare_parts(comparer, &subject);
        compare_instructions(comparer, &subject);
    }
    if (sides[BEFORE].memory.accesses > 0 && sides[AFTER].memory.accesses > 0)
        compare_memory(comparer, sides, &subject);
    if (pairing->scope == MT_SCOPE_MPI) {
        subject.changes[subject.count++] = compare_exact(comparer, "calls", MT_UNIT_COUNT,
                                                         sides[BEFORE].calls, sides[AFTER].calls);
        subject.changes[subject.count++] = compare_exact(comparer, "bytes", MT_UNIT_BYTES,
                                                         sides[BEFORE].bytes, sides[AFTER].bytes);
    }
    return subject;
}

static bool has_changed(const struct mt_subject *subject)
{
    for (size_t i = 0; i < subject->count; i++)
        if (mt_is_real(&subject->changes[i]))
            return true;
    return false;
}

static int by_importance(const void *left, const void *right)
{
    const struct mt_subject *a = left, *b = right;
    const struct mt_change *a_time = a->changes, *b_time = b->changes;
    int order = MT_COMPARE(a->scope, b->scope);
    order = order ? order : MT_COMPARE(has_changed(b), has_changed(a));
    order = order ? order
                  : MT_COMPARE(fabs(b_time->after - b_time->before),
                               fabs(a_time->after - a_time->before));
    order = order ? order : MT_COMPARE(b_time->before, a_time->before);
    return order ? order : strcmp(a->name, b->name);
}

struct mt_comparison mt_compare(const struct mt_summary *before, const struct mt_summary *after,
                                double threshold, double time_allowance)
{
    struct comparer comparer = {
        {before, after}, threshold, time_allowance, MT_TABLE_OF(struct pairing, sides, 0)};
    add_run(&comparer, BEFORE);
    add_run(&comparer, AFTER);
    size_t count = comparer.pairings.count;
    struct mt_subject *subjects = mt_allocate(count, sizeof *subjects);
    for (size_t i = 0; i < count; i++)
        subjects[i] = compare_pairing(&comparer, mt_table_at(&comparer.pairings, i));
    qsort(subjects, count, sizeof *subjects, by_importance);
    mt_table_free(&comparer.pairings);
    return (struct mt_comparison){subjects, count};
}
