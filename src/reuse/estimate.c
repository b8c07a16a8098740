/* A cell's accesses pass through the octaves in order, and each takes its share of those left.
 * Where a cell has little evidence for an octave, it borrows from the windows and watches on the same
 * object; and only where those have none, from the whole thread. What no octave takes is `beyond`. */
#include "reuse/estimate.h"

#include "base/pages.h"
#include "base/sort.h"
#include "reuse/footprint.h"
#include "reuse/hazards.h"

#include <math.h>
#include <string.h>

static const double OBJECT_STRENGTH = 6;

/* Sorted, these bring all that is known of an object together: its watches, then cell by cell. */
enum item_kind { WATCH, OUTCOME, PAIR, CELL };
enum { OBJECT_SHIFT = 48, CELL_SHIFT = 32, KIND_SHIFT = 28 };

struct work {
    const struct mt_evidence *evidence;
    const struct mt_findings *findings; /* NULL in the first pass, which finds only survivals */
    size_t cell_count, item_count;
    uint64_t *items;
    struct mt_survival *survivals; /* by cell */
    float *densities;
    uint8_t *watch_bins;
    struct mt_hazards thread_watched, thread, object_watched, object, cell;
    double far[MT_OCTAVES];      /* the cell's far reuses */
    double unpaired[MT_OCTAVES]; /* those of the object's for which no window saw a pair */
};

struct items {
    const uint64_t *first, *end;
};

static size_t index_of(uint64_t item)
{
    return item % (1 << KIND_SHIFT);
}

static enum item_kind kind_of(uint64_t item)
{
    return (uint32_t)item >> KIND_SHIFT;
}

/* Takes the items that agree with the first in the bits from `shift` up. */
static struct items take_alike(struct items *items, unsigned shift)
{
    struct items alike = {items->first, items->first};
    while (alike.end < items->end && *alike.end >> shift == *alike.first >> shift)
        alike.end++;
    items->first = alike.end;
    return alike;
}

static void add_item(struct work *work, size_t cell, enum item_kind kind, size_t index)
{
    if (cell && cell < work->cell_count)
        work->items[work->item_count++] =
            (uint64_t)mt_cell_at(&work->evidence->cells, cell)->object << OBJECT_SHIFT |
            (uint64_t)(kind == WATCH ? 0 : cell) << CELL_SHIFT | (uint64_t)kind << KIND_SHIFT |
            index;
}

static void list_items(struct work *work)
{
    const struct mt_evidence *evidence = work->evidence;
    for (size_t i = 0; i < work->cell_count; i++)
        add_item(work, i, CELL, i);
    for (size_t i = 0; i < evidence->watch_count; i++)
        add_item(work, evidence->watches[i].cell, WATCH, i);
    for (size_t i = 0; i < evidence->outcomes.count; i++)
        add_item(work, ((struct mt_outcome_row *)mt_table_at(&evidence->outcomes, i))->cell,
                 OUTCOME, i);
    for (size_t i = 0; i < evidence->pairs.count; i++)
        add_item(work, ((struct mt_pair_evidence *)mt_table_at(&evidence->pairs, i))->reuse, PAIR,
                 i);
    mt_sort(work->items, work->item_count, sizeof *work->items, mt_compare_integers);
}

static void add_watch(const struct work *work, struct mt_hazards *hazards, size_t index)
{
    const struct mt_watch *watch = &work->evidence->watches[index];
    unsigned last = mt_time_octave(watch->time);
    double weights[MT_REPLICATES] = {0};
    weights[watch->group % MT_REPLICATES] = watch->weight;
    for (unsigned octave = watch->first_octave; octave < last; octave++)
        mt_hazards_add(hazards, octave, MT_SURVIVED, 1, weights);
    /* A watch that is given up says nothing of its last octave, so that is done as an octave
     * begins. */
    if (watch->reused && last >= watch->first_octave)
        mt_hazards_add(hazards, last, work->watch_bins[index], 1, weights);
}

static void gather(const struct work *work, struct mt_hazards *hazards, struct items items,
                   enum item_kind kind)
{
    mt_hazards_clear(hazards);
    for (const uint64_t *item = items.first; item < items.end; item++) {
        if (kind_of(*item) == kind && kind == WATCH) {
            add_watch(work, hazards, index_of(*item));
        } else if (kind_of(*item) == kind) {
            const struct mt_outcome_row *row =
                mt_table_at(&work->evidence->outcomes, index_of(*item));
            mt_hazards_add(hazards, row->octave, row->bin, (double)row->seen, row->weights);
        }
    }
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
        struct mt_hazard *hazard = &work->cell.octaves[octave];
        mt_hazard_settle(hazard, &work->object.octaves[octave], OBJECT_STRENGTH);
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

static void report_window_pairs(struct work *work, struct items items, const struct mt_cell *reuser)
{
    const struct mt_evidence *evidence = work->evidence;
    double weights[MT_OCTAVES] = {0};
    for (int pass = 0; pass < 2; pass++)
        for (const uint64_t *item = items.first; item < items.end; item++) {
            if (kind_of(*item) != PAIR)
                continue;
            struct mt_pair_evidence pair =
                *(struct mt_pair_evidence *)mt_table_at(&evidence->pairs, index_of(*item));
            if (pass == 0)
                weights[pair.octave % MT_OCTAVES] += pair.weight;
            else if (weights[pair.octave % MT_OCTAVES] > 0 && pair.weight > 0)
                work->findings->pair(work->findings->self, mt_cell_at(&evidence->cells, pair.use),
                                     reuser->place,
                                     work->far[pair.octave % MT_OCTAVES] * pair.weight /
                                         weights[pair.octave % MT_OCTAVES],
                                     pair.weighted_bins / pair.weight - 0.5);
        }
    for (size_t octave = MT_NEAR_OCTAVE; octave < MT_OCTAVES; octave++)
        work->unpaired[octave] += weights[octave] > 0 ? 0 : work->far[octave];
}

static void report_watch_pairs(const struct work *work, struct items items)
{
    double weights[MT_OCTAVES] = {0};
    for (int pass = 0; pass < 2; pass++)
        for (const uint64_t *item = items.first; item < items.end && kind_of(*item) == WATCH;
             item++) {
            const struct mt_watch *watch = &work->evidence->watches[index_of(*item)];
            unsigned octave = mt_time_octave(watch->time), bin = work->watch_bins[index_of(*item)];
            if (!watch->reused || bin < MT_FAR_BIN || octave < watch->first_octave)
                continue;
            if (pass == 0)
                weights[octave] += watch->weight;
            else if (work->unpaired[octave] > 0 && weights[octave] > 0)
                work->findings->pair(
                    work->findings->self, mt_cell_at(&work->evidence->cells, watch->cell),
                    watch->reuse_place, work->unpaired[octave] * watch->weight / weights[octave],
                    bin - 0.5);
        }
}

static void estimate_cell(struct work *work, struct items items)
{
    size_t number = (uint16_t)(*items.first >> CELL_SHIFT);
    const struct mt_cell *cell = mt_cell_at(&work->evidence->cells, number);
    const struct mt_cell_totals *totals = &work->evidence->totals[number];
    struct mt_locality locality = {.windows = (double)totals->seen / (1 << MT_NEAR_OCTAVE)};
    mt_variants bins[MT_REUSE_BINS + 1] = {0};
    gather(work, &work->cell, items, OUTCOME);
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
    report_window_pairs(work, items, cell);
}

static void estimate_object(struct work *work, struct items items)
{
    gather(work, &work->object_watched, items, WATCH);
    mt_hazards_settle(&work->object_watched, &work->thread, 0);
    gather(work, &work->object, items, OUTCOME);
    mt_hazards_settle(&work->object, &work->object_watched, INFINITY);
    memset(work->unpaired, 0, sizeof work->unpaired);
    for (struct items left = items; left.first < left.end;) {
        struct items cell = take_alike(&left, CELL_SHIFT);
        if (kind_of(*cell.first) != WATCH)
            estimate_cell(work, cell);
    }
    if (work->findings)
        report_watch_pairs(work, items);
}

static void estimate_thread(struct work *work)
{
    struct items items = {work->items, work->items + work->item_count};
    gather(work, &work->thread_watched, items, WATCH);
    mt_hazards_settle(&work->thread_watched, NULL, 0);
    gather(work, &work->thread, items, OUTCOME);
    mt_hazards_settle(&work->thread, &work->thread_watched, INFINITY);
    while (items.first < items.end)
        estimate_object(work, take_alike(&items, OBJECT_SHIFT));
}

bool mt_estimate_findings(const struct mt_evidence *evidence, const struct mt_findings *findings)
{
    size_t cells = evidence->cells.table.count;
    size_t items =
        cells + evidence->most_watches + evidence->outcomes.limit + evidence->pairs.limit;
    size_t size = sizeof(struct work) + items * sizeof(uint64_t) +
                  cells * sizeof(struct mt_survival) + evidence->most_watches * (sizeof(float) + 1);
    struct work *work = mt_pages_get(size);
    if (!work)
        return false;
    work->evidence = evidence;
    work->cell_count = cells;
    work->items = (uint64_t *)(work + 1);
    work->survivals = (struct mt_survival *)(work->items + items);
    work->densities = (float *)(work->survivals + cells);
    work->watch_bins = (uint8_t *)(work->densities + evidence->most_watches);
    list_items(work);
    /* Watches give times. Their distances follow from the times of all other accesses. */
    estimate_thread(work);
    mt_watches_bin(evidence, work->survivals, cells, work->densities, work->watch_bins);
    work->findings = findings;
    estimate_thread(work);
    mt_pages_put(work, size);
    return true;
}
