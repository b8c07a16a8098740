/* An origin's accesses pass through the octaves of reuse time in order, and each octave takes its
 * measured share of those that are left: a Kaplan-Meier estimate. What no octave takes is `beyond`.
 *
 * Where an origin has little evidence for an octave, it borrows from the origins of like pattern on
 * the same object. Where those have none, it borrows from such origins on any object, and last from
 * the whole thread. */
#include "model/estimate/estimate.h"

#include "base/pages.h"
#include "model/estimate/footprint.h"
#include "model/estimate/hazards.h"
#include "model/estimate/page_window.h"
#include "model/estimate/pairs.h"
#include "model/estimate/real_misses.h"
#include "model/estimate/smooth.h"
#include "model/kaplan_meier.h"
#include "model/tuning.h"

#include <math.h>
#include <string.h>

/* The estimate is made three times over. A watch gives only a time, and its distance follows from
 * the times of all other accesses, so those come first. */
enum pass { TIMES, PAGES, DISTANCES };

struct estimation {
    enum pass pass;
    const struct mt_evidence *evidence;
    const struct mt_locality_sink *sink;
    struct mt_time_tail *tails;   /* by origin */
    struct mt_page_shares *pages; /* by origin */
    double new_pages,
        new_lines;    /* in the whole thread: accesses to those that no window resolved */
    float *distances; /* these two by watch */
    uint8_t *watch_bins;
    struct mt_hazards thread, pattern, object, origin, watched;
    double far[MT_OCTAVES];      /* the origin's far reuses */
    double unpaired[MT_OCTAVES]; /* those of the object's for which no window saw a pair */
};

static void add_watch(struct estimation *work, size_t index)
{
    const struct mt_watch *watch = &work->evidence->watches[index];
    unsigned last = mt_time_octave(watch->time);
    double weights[MT_REPLICATES] = {0};
    weights[watch->group % MT_REPLICATES] = watch->weight;
    /* A watch without a reuse did not see all of its last octave, so that one is left out. */
    struct mt_reuse_outcome outcome = {.first = watch->first_octave,
                                       .last = (uint16_t)(watch->reused ? last : last - 1),
                                       .bin =
                                           watch->reused ? work->watch_bins[index] : MT_SURVIVED};
    mt_hazards_add(&work->watched, outcome, 1, weights);
}

static bool bears_on(const struct estimation *work, const uint64_t *item,
                     const struct mt_origin *origin)
{
    const struct mt_watch *watch = &work->evidence->watches[mt_item_index(item)];
    return mt_time_octave(watch->time) >= watch->first_octave && watch->weight > 0 &&
           (!origin || mt_watch_concerns(work->evidence, watch, origin->place));
}

/* Collects the watches among `items`; if `origin` is given, only those that concern its loop. */
static void gather_watches(struct estimation *work, struct mt_items items,
                           const struct mt_origin *origin)
{
    mt_hazards_clear(&work->watched);
    MT_EACH_ITEM(item, items, MT_ITEM_WATCH)
        if (work->pass != PAGES && bears_on(work, item, origin))
            add_watch(work, mt_item_index(item));
}

static void add_near_stages(struct mt_hazards *hazards, const struct mt_origin_totals *totals)
{
    double seen = (double)totals->seen;
    for (unsigned bin = 0; bin <= MT_NEAR_UNRESOLVED; bin++) {
        double weights[MT_REPLICATES], sum = 0;
        for (size_t group = 0; group < MT_REPLICATES; group++)
            sum += weights[group] = totals->near[group][bin];
        struct mt_reuse_outcome outcome = {
            .first = MT_NEAR_OCTAVE,
            .last = MT_NEAR_OCTAVE,
            .bin = (uint16_t)(bin == MT_NEAR_UNRESOLVED ? MT_SURVIVED : bin)};
        if (sum > 0) {
            mt_hazards_add(hazards, outcome, seen, weights);
            seen = 0; /* only the sum over the bins matters */
        }
    }
}

/* Works out hazards from the windows among `items` and the watches just gathered. The `wider`
 * hazards fill the gaps, and elsewhere count for `strength` observations. */
static void settle(struct estimation *work, struct mt_hazards *hazards, struct mt_items items,
                   const struct mt_hazards *wider, double strength)
{
    mt_hazards_clear(hazards);
    bool pages = work->pass == PAGES;
    MT_EACH_ITEM(item, items, pages ? MT_ITEM_PAGE_OUTCOME : MT_ITEM_OUTCOME) {
        const struct mt_outcome_row *row =
            mt_outcome_at(pages ? &work->evidence->page_outcomes : &work->evidence->outcomes,
                          mt_item_index(item));
        mt_hazards_add(hazards, row->outcome, (double)row->seen, row->weights);
    }
    MT_EACH_ITEM(item, items, MT_ITEM_ORIGIN)
        if (!pages)
            add_near_stages(hazards, &work->evidence->totals[mt_item_index(item)]);
    if (work->watched.end) {
        mt_hazards_settle(&work->watched, wider, strength);
        mt_hazards_settle(hazards, &work->watched, INFINITY);
    } else {
        mt_hazards_settle(hazards, wider, strength);
    }
}

/* The share of an origin's accesses that reaches each octave, in one variant of its hazards. */
static void find_reaching(const struct mt_hazards *hazards, size_t variant,
                          double reaching[MT_OCTAVES + 1])
{
    double at_risk[MT_OCTAVES] = {0}, ended[MT_OCTAVES] = {0};
    for (unsigned octave = MT_NEAR_OCTAVE; octave < hazards->end; octave++) {
        const struct mt_hazard *hazard = &hazards->octaves[octave];
        at_risk[octave] = hazard->weight[variant];
        MT_EACH_BIN(bin, hazard)
            ended[octave] += hazard->chances[bin][variant];
    }
    mt_kaplan_meier(hazards->end, at_risk, ended, reaching);
    for (unsigned octave = hazards->end; octave < MT_OCTAVES; octave++)
        reaching[octave + 1] = reaching[octave];
}

/* Shares the origin's accesses out over the bins of distance. The last bin is `beyond`. */
static void distribute(struct estimation *work, size_t origin, mt_variants bins[MT_REUSE_BINS + 1],
                       double time[MT_TIME_BINS])
{
    double reaching[MT_VARIANTS][MT_OCTAVES + 1];
    mt_variants accesses;
    mt_variants_from_groups(accesses, work->evidence->totals[origin].accesses);
    size_t variants = work->pass == DISTANCES ? MT_VARIANTS : 1; /* times get no interval */
    for (size_t variant = 0; variant < variants; variant++) {
        find_reaching(&work->origin, variant, reaching[variant]);
        bins[MT_REUSE_BINS][variant] = accesses[variant] * reaching[variant][MT_OCTAVES];
    }
    for (unsigned octave = MT_NEAR_OCTAVE; octave < MT_OCTAVES; octave++) {
        const struct mt_hazard *hazard = &work->origin.octaves[octave];
        double arriving = accesses[0] * reaching[0][octave];
        work->far[octave] = 0;
        MT_EACH_BIN(bin, hazard) {
            for (size_t variant = 0; variant < variants; variant++)
                bins[bin][variant] +=
                    accesses[variant] * reaching[variant][octave] * hazard->chances[bin][variant];
            work->far[octave] += bin >= MT_FAR_BIN ? arriving * hazard->chances[bin][0] : 0;
        }
        time[MT_MIN((octave - 1) / 2, MT_TIME_BINS - 1U)] +=
            arriving - accesses[0] * reaching[0][octave + 1];
        work->tails[origin].after[octave] = (float)reaching[0][octave + 1];
    }
}

static void fill_replicates(struct mt_locality *locality, mt_variants bins[MT_REUSE_BINS + 1])
{
    /* A variant has seven eighths of the windows. */
    const double scale = MT_REPLICATES / (MT_REPLICATES - 1.0);
    for (size_t group = 0; group < MT_REPLICATES; group++) {
        struct mt_replicate *replicate = &locality->replicates[group];
        for (int bin = MT_REUSE_BINS; bin >= 0; bin--) {
            int above = bin - MT_FIRST_REPLICATE_BIN;
            replicate->accesses += scale * bins[bin][group + 1] - bins[bin][0];
            if (above >= 0 && above % 2 == 0 && above / 2 < MT_REPLICATE_SIZES)
                replicate->misses[above / 2] = replicate->accesses;
        }
    }
}

/* The near octave spans several bins of time, which were counted directly. */
static void fill_times(struct mt_locality *locality, const struct mt_origin_totals *totals)
{
    enum { LAST = MT_NEAR_OCTAVE / 2 - 1 };
    double near = locality->time[LAST], counted = 0;
    for (size_t bin = 0; bin <= LAST; bin++)
        counted += (double)totals->near_time[bin];
    for (size_t bin = 0; counted > 0 && bin <= LAST; bin++)
        locality->time[bin] = near * (double)totals->near_time[bin] / counted;
    double far = MT_MAX(0, locality->accesses - locality->beyond - near);
    locality->spatial = (counted > 0 ? near * (double)totals->near_spatial / counted : 0) +
                        far * (double)totals->far_spatial / (double)MT_MAX(totals->far_seen, 1U);
}

static void estimate_pages(struct estimation *work, size_t origin)
{
    struct mt_page_shares *pages = &work->pages[origin];
    double reaching[MT_OCTAVES + 1];
    mt_variants accesses;
    mt_variants_from_groups(accesses, work->evidence->totals[origin].accesses);
    find_reaching(&work->origin, 0, reaching);
    for (unsigned octave = MT_NEAR_OCTAVE; octave < MT_OCTAVES; octave++) {
        const struct mt_hazard *hazard = &work->origin.octaves[octave];
        if (hazard->bins >> MT_TLB_MISS & 1)
            pages->missed += (float)(reaching[octave] * hazard->chances[MT_TLB_MISS][0]);
        if (hazard->weight[0] > 0)
            pages->lines_unresolved = work->tails[origin].after[octave];
    }
    pages->unresolved = (float)reaching[MT_OCTAVES];
    work->new_pages +=
        accesses[0] * MT_MIN(pages->unresolved + pages->missed, pages->lines_unresolved);
    work->new_lines += accesses[0] * pages->lines_unresolved;
}

static double pages_per_line(const struct estimation *work)
{
    const double least = 1.0 / (1 << (MT_PAGE_BITS - MT_LINE_BITS));
    return work->new_lines > 0 ? MT_MAX(work->new_pages / work->new_lines, least) : least;
}

static void estimate_origin(struct estimation *work, struct mt_items items, struct mt_items watches)
{
    size_t number = (uint16_t)(*items.first >> MT_BY_ORIGIN);
    const struct mt_origin *origin = mt_origin_at(&work->evidence->origins, number);
    const struct mt_origin_totals *totals = &work->evidence->totals[number];
    struct mt_locality locality = {.windows = (double)totals->seen / (1 << MT_NEAR_OCTAVE)};
    mt_variants bins[MT_REUSE_BINS + 1] = {0};
    gather_watches(work, watches, origin);
    settle(work, &work->origin, items, &work->object, mt_tuning.object_strength);
    if (work->pass == PAGES) {
        estimate_pages(work, number);
        return;
    }
    distribute(work, number, bins, locality.time);
    if (work->pass == DISTANCES)
        mt_smooth_far_bins(bins);
    locality.accesses = locality.beyond = bins[MT_REUSE_BINS][0];
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++)
        locality.accesses += locality.reuse[bin] = bins[bin][0];
    if (work->pass != DISTANCES || !(locality.accesses > 0))
        return;
    fill_replicates(&locality, bins);
    fill_times(&locality, totals);
    mt_origin_describe(origin, &locality);
    mt_real_misses_estimate(work->evidence, number, &work->pages[number], pages_per_line(work),
                            &locality);
    work->sink->origin(work->sink->self, origin, &locality);
    mt_pairs_from_windows(work->evidence, items, work->far, work->unpaired, work->sink);
}

static void estimate_object(struct estimation *work, struct mt_items items)
{
    gather_watches(work, items, NULL);
    settle(work, &work->object, items, &work->pattern, 0);
    memset(work->unpaired, 0, sizeof work->unpaired);
    bool watched = !(uint16_t)(*items.first >> MT_BY_ORIGIN);
    struct mt_items watches = watched ? mt_items_take(&items, MT_BY_ORIGIN) : (struct mt_items){0};
    while (items.first < items.end)
        estimate_origin(work, mt_items_take(&items, MT_BY_ORIGIN), watches);
    if (work->pass == DISTANCES)
        mt_pairs_from_watches(work->evidence, watches, work->watch_bins, work->unpaired,
                              work->sink);
}

static void estimate_thread(struct estimation *work, struct mt_items items)
{
    gather_watches(work, items, NULL);
    settle(work, &work->thread, items, NULL, 0);
    while (items.first < items.end) {
        struct mt_items alike = mt_items_take(&items, MT_BY_PATTERN);
        gather_watches(work, alike, NULL);
        settle(work, &work->pattern, alike, &work->thread, 0);
        while (alike.first < alike.end)
            estimate_object(work, mt_items_take(&alike, MT_BY_OBJECT));
    }
}

bool mt_estimate_report(const struct mt_evidence *evidence, const struct mt_locality_sink *sink)
{
    size_t origins = evidence->origins.table.count, most_items = mt_items_limit(evidence);
    size_t size = sizeof(struct estimation) + most_items * sizeof(uint64_t) +
                  origins * (sizeof(struct mt_time_tail) + sizeof(struct mt_page_shares)) +
                  evidence->most_watches * (sizeof(float) + 1);
    struct estimation *work = mt_pages_get(size);
    if (!work)
        return false;
    uint64_t *storage = (uint64_t *)(work + 1);
    work->evidence = evidence;
    work->tails = (struct mt_time_tail *)(storage + most_items);
    work->pages = (struct mt_page_shares *)(work->tails + origins);
    work->distances = (float *)(work->pages + origins);
    work->watch_bins = (uint8_t *)(work->distances + evidence->most_watches);
    struct mt_items items = mt_items_list(evidence, origins, storage);
    work->sink = sink;
    for (work->pass = TIMES; work->pass <= DISTANCES; work->pass++) {
        estimate_thread(work, items);
        if (work->pass == TIMES)
            mt_watches_bin(evidence, work->tails, origins, work->distances, work->watch_bins);
    }
    mt_pages_put(work, size);
    return true;
}
