/* A cell's accesses pass through the octaves in order, and each takes its share of those left. What
 * none takes is `beyond`. Where a cell has little evidence for an octave, it borrows from cells of
 * like pattern on the same object; where those have none, from such cells on any object; and last
 * from the whole thread. */
#include "model/estimate/estimate.h"

#include "base/pages.h"
#include "model/estimate/footprint.h"
#include "model/estimate/hazards.h"
#include "model/estimate/pairs.h"

#include <math.h>
#include <string.h>

static const double OBJECT_STRENGTH = 6; /* for how many of a cell's own observations it counts */
static const double HEAVIEST_WATCH = 4;  /* times the typical weight */

struct work {
    const struct mt_evidence *evidence;
    const struct mt_findings *findings; /* NULL in the first pass, which finds only survivals */
    struct mt_survival *survivals;      /* by cell */
    float *distances;                   /* these two by watch */
    uint8_t *watch_bins;
    struct mt_hazards thread, pattern, object, cell, watched;
    double far[MT_OCTAVES];      /* the cell's far reuses */
    double unpaired[MT_OCTAVES]; /* those of the object's for which no window saw a pair */
};

static void add_watch(struct work *work, size_t index, double heaviest)
{
    const struct mt_watch *watch = &work->evidence->watches[index];
    unsigned last = mt_time_octave(watch->time);
    double weights[MT_REPLICATES] = {0};
    weights[watch->group % MT_REPLICATES] = MT_MIN(watch->weight, heaviest);
    /* One that is given up says nothing of its last octave, so that is done as an octave begins. */
    struct mt_reuse_outcome outcome = {.first = watch->first_octave,
                                       .last = (uint16_t)(watch->reused ? last : last - 1),
                                       .bin =
                                           watch->reused ? work->watch_bins[index] : MT_SURVIVED};
    mt_hazards_add(&work->watched, outcome, 1, weights);
}

static bool bears_on(const struct work *work, const uint64_t *item, const struct mt_cell *cell)
{
    const struct mt_watch *watch = &work->evidence->watches[mt_item_index(item)];
    return mt_time_octave(watch->time) >= watch->first_octave && watch->weight > 0 &&
           (!cell || mt_watch_concerns(work->evidence, watch, cell->place));
}

/* Watches are few, so one from a short, fast phase must not outweigh all the others. */
static void gather_watches(struct work *work, struct mt_items items, const struct mt_cell *cell)
{
    double logarithms = 0, count = 0;
    mt_hazards_clear(&work->watched);
    MT_EACH_ITEM(item, items, MT_ITEM_WATCH)
        if (bears_on(work, item, cell)) {
            logarithms += log2(work->evidence->watches[mt_item_index(item)].weight);
            count++;
        }
    double heaviest = HEAVIEST_WATCH * exp2(logarithms / MT_MAX(count, 1));
    MT_EACH_ITEM(item, items, MT_ITEM_WATCH)
        if (bears_on(work, item, cell))
            add_watch(work, mt_item_index(item), heaviest);
}

/* The hazards that follow from the windows among `items`, the watches just gathered, and `wider`.
 */
static void settle(struct work *work, struct mt_hazards *hazards, struct mt_items items,
                   const struct mt_hazards *wider, double strength)
{
    mt_hazards_clear(hazards);
    MT_EACH_ITEM(item, items, MT_ITEM_OUTCOME) {
        const struct mt_outcome_row *row = mt_outcome_at(work->evidence, mt_item_index(item));
        mt_hazards_add(hazards, row->outcome, (double)row->seen, row->weights);
    }
    mt_hazards_settle(&work->watched, wider, strength);
    mt_hazards_settle(hazards, &work->watched, INFINITY);
}

/* Shares the accesses out over the bins, with those left in the last. */
static void distribute(struct work *work, size_t cell, mt_variants bins[MT_REUSE_BINS + 1],
                       double time[MT_TIME_BINS])
{
    double *left = bins[MT_REUSE_BINS];
    mt_variants accesses, reaching;
    mt_variants_from_groups(accesses, work->evidence->totals[cell].accesses);
    for (size_t variant = 0; variant < MT_VARIANTS; variant++)
        left[variant] = 1;
    for (unsigned octave = MT_NEAR_OCTAVE; octave < MT_OCTAVES; octave++) {
        const struct mt_hazard *hazard = &work->cell.octaves[octave];
        memcpy(reaching, left, sizeof reaching);
        work->far[octave] = 0;
        MT_EACH_BIN(bin, hazard) {
            for (size_t variant = 0; variant < MT_VARIANTS; variant++) {
                double taken =
                    MT_MIN(reaching[variant] * hazard->chances[bin][variant], left[variant]);
                bins[bin][variant] += taken * accesses[variant];
                left[variant] -= taken;
            }
            work->far[octave] +=
                bin >= MT_FAR_BIN ? reaching[0] * hazard->chances[bin][0] * accesses[0] : 0;
        }
        time[MT_MIN((octave - 1) / 2, MT_TIME_BINS - 1U)] += (reaching[0] - left[0]) * accesses[0];
        work->survivals[cell].after[octave] = (float)left[0];
    }
    for (size_t variant = 0; variant < MT_VARIANTS; variant++)
        left[variant] *= accesses[variant];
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
static void fill_times(struct mt_locality *locality, const struct mt_cell_totals *totals)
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

static void estimate_cell(struct work *work, struct mt_items items, struct mt_items watches)
{
    size_t number = (uint16_t)(*items.first >> MT_BY_CELL);
    const struct mt_cell *cell = mt_cell_at(&work->evidence->cells, number);
    const struct mt_cell_totals *totals = &work->evidence->totals[number];
    struct mt_locality locality = {.windows = (double)totals->seen / (1 << MT_NEAR_OCTAVE)};
    mt_variants bins[MT_REUSE_BINS + 1] = {0};
    gather_watches(work, watches, cell);
    settle(work, &work->cell, items, &work->object, OBJECT_STRENGTH);
    distribute(work, number, bins, locality.time);
    locality.accesses = locality.beyond = bins[MT_REUSE_BINS][0];
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++)
        locality.accesses += locality.reuse[bin] = bins[bin][0];
    if (!work->findings || !(locality.accesses > 0))
        return;
    fill_replicates(&locality, bins);
    fill_times(&locality, totals);
    mt_cell_describe(cell, &locality);
    work->findings->cell(work->findings->self, cell, &locality);
    mt_pairs_from_windows(work->evidence, items, work->far, work->unpaired, work->findings);
}

static void estimate_object(struct work *work, struct mt_items items)
{
    gather_watches(work, items, NULL);
    settle(work, &work->object, items, &work->pattern, 0);
    memset(work->unpaired, 0, sizeof work->unpaired);
    bool watched = !(uint16_t)(*items.first >> MT_BY_CELL);
    struct mt_items watches = watched ? mt_items_take(&items, MT_BY_CELL) : (struct mt_items){0};
    while (items.first < items.end)
        estimate_cell(work, mt_items_take(&items, MT_BY_CELL), watches);
    if (work->findings)
        mt_pairs_from_watches(work->evidence, watches, work->watch_bins, work->unpaired,
                              work->findings);
}

static void estimate_thread(struct work *work, struct mt_items items)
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

bool mt_estimate_findings(const struct mt_evidence *evidence, const struct mt_findings *findings)
{
    size_t cells = evidence->cells.table.count, most_items = mt_items_limit(evidence);
    size_t size = sizeof(struct work) + most_items * sizeof(uint64_t) +
                  cells * sizeof(struct mt_survival) + evidence->most_watches * (sizeof(float) + 1);
    struct work *work = mt_pages_get(size);
    if (!work)
        return false;
    uint64_t *storage = (uint64_t *)(work + 1);
    work->evidence = evidence;
    work->survivals = (struct mt_survival *)(storage + most_items);
    work->distances = (float *)(work->survivals + cells);
    work->watch_bins = (uint8_t *)(work->distances + evidence->most_watches);
    struct mt_items items = mt_items_list(evidence, cells, storage);
    /* Watches give times. Their distances follow from the times of all other accesses. */
    estimate_thread(work, items);
    mt_watches_bin(evidence, work->survivals, cells, work->distances, work->watch_bins);
    work->findings = findings;
    estimate_thread(work, items);
    mt_pages_put(work, size);
    return true;
}
