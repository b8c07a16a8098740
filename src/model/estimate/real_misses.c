#include "model/estimate/real_misses.h"

#include <math.h>

/* The windows give, for each bin of distance, the share of reuses that missed in the simulated
 * cache. That share is applied to the origin's estimated accesses in the bin. Where no simulated
 * reuse fell into a bin, it misses as a fully associative cache would, or as often as the nearest
 * shorter distance did if that is more. */
static void add_level(const struct mt_set_evidence *bins, size_t level, double lines,
                      struct mt_locality *locality)
{
    struct mt_real_misses *real = &locality->real;
    double shorter = 0;
    real->misses[level] = locality->beyond;
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++) {
        double too_far = mt_bin_share_from(bin, lines);
        double missed = fmax(too_far, shorter), conflicts = (1 - too_far) * shorter;
        if (bin < MT_SET_BINS && bins[bin].seen > 0) {
            missed = shorter = fmin(bins[bin].missed[level] / bins[bin].seen, 1);
            conflicts = fmin(bins[bin].conflicts[level] / bins[bin].seen, missed);
        }
        real->misses[level] += missed * locality->reuse[bin];
        real->conflicts[level] += conflicts * locality->reuse[bin];
    }
}

static double tlb_misses(const struct mt_origin *origin, double entries,
                         const struct mt_page_shares *pages, double pages_per_line,
                         const struct mt_locality *locality)
{
    if (origin->huge_pages) {
        /* Only scattered accesses to an object that is larger than the TLB's reach miss. */
        double covered =
            ldexp(entries, MT_HUGE_PAGE_BITS) / (double)MT_MAX(origin->object_bytes, 1U);
        return mt_origin_pattern(origin) == MT_PATTERN_INDIRECT && covered < 1
                   ? (1 - covered) * mt_locality_misses(locality, entries * MT_LINE_BYTES)
                   : 0;
    }
    /* If a page has been idle for longer than any window, so has the cache line on it, whose
     * distance the watchpoints have measured. The pages between are in proportion to that. */
    double idle_lines = pages->lines_unresolved * locality->accesses;
    double too_far = mt_locality_misses(locality, entries / pages_per_line * MT_LINE_BYTES);
    double share = too_far < idle_lines ? too_far / idle_lines : too_far > 0;
    return locality->accesses * (pages->missed + pages->unresolved * share);
}

void mt_real_misses_estimate(const struct mt_evidence *evidence, size_t origin,
                             const struct mt_page_shares *pages, double pages_per_line,
                             struct mt_locality *locality)
{
    const struct mt_geometry *geometry = &evidence->geometry;
    struct mt_real_misses *real = &locality->real;
    for (size_t level = 0; level < MT_SET_LEVELS && geometry->levels[level].ways; level++) {
        real->with_sets[level] = locality->accesses;
        add_level(evidence->totals[origin].sets, level, geometry->levels[level].lines, locality);
    }
    if (!geometry->tlb_entries)
        return;
    real->with_tlb = locality->accesses;
    /* A distance in pages is never more than that in cache lines. This bounds what an origin can
     * borrow from others. The size is halved because a bin of distances spans a factor of two. */
    real->tlb_misses =
        fmin(tlb_misses(mt_origin_at(&evidence->origins, origin), geometry->tlb_entries, pages,
                        pages_per_line, locality),
             mt_locality_misses(locality, geometry->tlb_entries * MT_LINE_BYTES / 2.0));
}
