/* False and true sharing between threads (docs/user/sharing.md). */
#include "output/text/figures.h"
#include "tools/cli/cli.h"
#include "tools/findings/rules.h"
#include "tools/loops/demand.h"
#include "tools/loops/gain.h"

#include <math.h>
#include <stdlib.h>

enum { FEWEST_OBSERVED = 5, MOST_SUSPECTS = 100 };

/* The time that one invalidation can cost. The hardware overlaps the transfers of a stream of
 * lines, a lone transfer within a socket takes about 100 ns, and none takes a microsecond. These
 * keep a hot loop from being blamed for the one line where two threads' parts of an array meet. */
static const struct mt_gain INVALIDATION_S = {.low = 2e-9, .value = 1e-7, .high = 1e-6};

/* Without sharing, an access takes from half a cycle to as long as an atomic update, and a loop up
 * to three times as long as the machine's ceilings suggest. */
static const double QUICKEST_ACCESS_S = 0.15e-9, SLOWEST_ACCESS_S = 3e-9, MOST_STRETCH = 3;

/* The rest of the run is taken to make at least this share of the fault's accesses. Otherwise one
 * stray tick, in code that no window saw, would make the usual access seem very slow. */
static const double LEAST_REST = 0.1;

/* The source lines that suffer one kind of sharing on one object. One change cures them all. */
struct sharing_fault {
    const struct mt_sharing *worst;
    double invalidations;
    uint64_t observed;
    /* Of the loops that it is the worst sharing of. */
    double seconds, modelled_s, accesses, samples, elapsed_share;
};

static bool is_same_fault(const struct mt_sharing *a, const struct mt_sharing *b)
{
    bool one_object = a->object && a->object == b->object && a->object->kind != MT_OBJECT_STACK;
    return a == b || (one_object && a->is_false == b->is_false);
}

/* The index of the first, and so the worst, of the summary's rows that is the same fault as `row`;
 * `count` if `row` is not among the first `count`. */
static size_t fault_of(const struct mt_summary *summary, size_t count,
                       const struct mt_sharing_row *row, const struct mt_place *place)
{
    const struct mt_sharing *items = summary->sharing.items;
    const struct mt_entry *object = mt_view_object(summary->view, row->object);
    struct mt_spot spot = mt_spot_of(place);
    size_t own = 0, first = 0;
    while (own < count && !(items[own].is_false == (row->is_false != 0) &&
                            items[own].object == object && mt_same_spot(&items[own].spot, &spot)))
        own++;
    while (own < count && !is_same_fault(&items[first], &items[own]))
        first++;
    return own < count ? first : count;
}

static void add_loop(const struct mt_summary *summary, struct sharing_fault *fault,
                     const struct mt_loop *loop)
{
    fault->seconds += loop->seconds;
    fault->modelled_s += mt_demand_s(&loop->demand);
    fault->samples += (double)loop->samples;
    fault->elapsed_share += mt_loop_elapsed_share(summary, loop);
    for (size_t i = 0; i < loop->accesses.count; i++)
        fault->accesses += loop->accesses.items[i].memory->accesses;
}

/* Threads that wait in the OpenMP runtime spin on a shared flag, but lose their time to waiting.
 * That code belongs to no loop, and so to no fault. */
static void gather_faults(const struct mt_summary *summary, struct sharing_fault *faults,
                          size_t count)
{
    const struct mt_loop_summary *loops = summary->loops;
    size_t *worst_faults = mt_allocate(loops->all.count, sizeof *worst_faults); /* index + 1 */
    MT_EACH_ROW(row, summary->profile, sharing) {
        const struct mt_place *place = mt_view_place(summary->view, row->module, row->offset);
        const struct mt_loop *loop = mt_loop_at(loops, place);
        size_t index = loop ? fault_of(summary, count, row, place) : count;
        if (index == count)
            continue;
        faults[index].worst = &summary->sharing.items[index];
        faults[index].invalidations += row->invalidations;
        faults[index].observed += row->observed;
        if (!worst_faults[loop->index] || index < worst_faults[loop->index])
            worst_faults[loop->index] = index + 1;
    }
    for (size_t i = 0; i < loops->all.count; i++) {
        const struct mt_loop *loop = loops->all.items[i];
        if (worst_faults[loop->index])
            add_loop(summary, &faults[worst_faults[loop->index] - 1], loop);
    }
    free(worst_faults);
}

/* A repair saves the loops' time less what they would take without sharing, and no more than the
 * invalidations can have cost. They are expected to take their modelled time or, if that is longer,
 * as long for each access as the rest of the run takes. */
static struct mt_gain predict_gain(const struct mt_summary *summary,
                                   const struct sharing_fault *fault)
{
    if (summary->loops->exact) /* which distorts time, so that of the sharing is not known */
        return (struct mt_gain){0};
    double spent_s = fault->seconds, share = fmin(fault->elapsed_share, 1);
    double error_s = 2 * sqrt((1 - share) / fmax(fault->samples, 1)) * spent_s;
    double other_accesses = summary->view->total.memory.accesses - fault->accesses;
    double access_s = (summary->loops->seconds - spent_s) /
                      fmax(fmax(other_accesses, LEAST_REST * fault->accesses), 1);
    access_s = fmin(fmax(access_s, QUICKEST_ACCESS_S), SLOWEST_ACCESS_S);
    double likely_s = fmax(fault->modelled_s, fault->accesses * access_s);
    double longest_s = fmax(MOST_STRETCH * fault->modelled_s, fault->accesses * SLOWEST_ACCESS_S);
    double shortest_s = fault->accesses * QUICKEST_ACCESS_S;
    struct mt_gain saved_s = {
        .value = fmin(spent_s - likely_s, fault->invalidations * INVALIDATION_S.value),
        .low = fmin(spent_s - error_s - longest_s, fault->invalidations * INVALIDATION_S.low),
        .high = fmin(spent_s + error_s - shortest_s, fault->invalidations * INVALIDATION_S.high)};
    return (struct mt_gain){.value = share * fmax(saved_s.value, 0) / spent_s,
                            .low = share * fmax(saved_s.low, 0) / spent_s,
                            .high = fmin(share * fmax(saved_s.high, 0) / spent_s, 1)};
}

static struct mt_finding describe(struct mt_view *view, const struct sharing_fault *fault)
{
    const struct mt_sharing *worst = fault->worst;
    bool is_false = worst->is_false;
    return (struct mt_finding){
        .kind = is_false ? "false-sharing" : "true-sharing",
        .title = is_false ? "Threads write different bytes of one cache line"
                          : "Threads keep handing the same data to each other",
        .evidence = mt_view_name(
            view,
            "Another thread%s%s had written %s before an estimated %s accesses (%s were seen).",
            worst->writer.function ? " at " : "", mt_spot_text(view, &worst->writer),
            is_false ? "other bytes of the cache line" : "the same bytes",
            mt_count(fault->invalidations).text, mt_count((double)fault->observed).text),
        .remedy = is_false
                      ? "Give each thread a private copy and combine them at the end, or pad "
                        "and align each thread's data to 64 bytes."
                      : "Update a private copy and combine them at the end (a reduction), or "
                        "keep each thread on the same data in every loop. Padding will not help.",
        .spot = worst->spot,
        .object = worst->object,
        .tentative = fault->observed < FEWEST_OBSERVED};
}

void mt_find_false_sharing(struct mt_findings *findings, const struct mt_summary *summary)
{
    size_t count = MT_MIN(summary->sharing.count, (size_t)MOST_SUSPECTS);
    struct sharing_fault *faults = mt_allocate(count, sizeof *faults);
    gather_faults(summary, faults, count);
    for (const struct sharing_fault *fault = faults; fault < faults + count; fault++) {
        if (!(fault->seconds > 0))
            continue;
        struct mt_finding finding = describe(summary->view, fault);
        finding.gain = predict_gain(summary, fault);
        finding.share = mt_loop_time_share(
            summary->loops, fmin(fault->seconds, INVALIDATION_S.high * fault->invalidations));
        mt_findings_offer(findings, &finding);
    }
    free(faults);
}
