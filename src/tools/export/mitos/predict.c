#include "tools/export/mitos/predict.h"

#include <linux/perf_event.h>
#include <math.h>

/* The accesses of a bin whose distance is `least` or more, if they are spread evenly over it. */
static double weight_of(const struct mt_site_reuse *reuse, int bin, double least)
{
    double high = ldexp(1, bin), low = floor(high / 2), weight = reuse->bins[bin];
    if (!(weight > 0))
        return 0;
    return bin == MT_REUSE_BINS ? weight : weight * fmax(high - fmax(low, least), 0) / (high - low);
}

/* INFINITY for a first use, and NAN if the run saw no such access. */
static double draw_distance(const struct mt_site_reuse *reuse, double least, uint64_t *random)
{
    double total = 0;
    for (int bin = 0; bin <= MT_REUSE_BINS; bin++)
        total += weight_of(reuse, bin, least);
    if (!(total > 0))
        return NAN;
    double left = total * mt_random_unit(random);
    for (int bin = 0; bin < MT_REUSE_BINS; bin++) {
        double high = ldexp(1, bin), low = fmax(floor(high / 2), least);
        left -= weight_of(reuse, bin, least);
        if (left < 0)
            return floor(low + (high - low) * mt_random_unit(random));
    }
    return INFINITY;
}

struct mt_prediction mt_predict(const struct mt_caches *caches, const struct mt_trace_site *site,
                                struct mt_reading reading, bool whole, uint64_t *random)
{
    static const struct {
        unsigned bit, number, latency;
    } levels[] = {
        {PERF_MEM_LVL_L1, PERF_MEM_LVLNUM_L1, 4},
        {PERF_MEM_LVL_L2, PERF_MEM_LVLNUM_L2, 14},
        {PERF_MEM_LVL_L3, PERF_MEM_LVLNUM_L3, 50},
        {PERF_MEM_LVL_LOC_RAM, PERF_MEM_LVLNUM_RAM, 250},
    };
    enum { LAST_CACHE = 3, RAM = 4 };
    double distance = reading.reused ? reading.distance
                      : whole        ? INFINITY
                                     : draw_distance(&site->reuse, reading.distance, random);
    if (isnan(distance))
        return (struct mt_prediction){0};
    uint64_t level = RAM;
    for (size_t i = caches->count; i-- > 0;)
        if (distance * MT_LINE_BYTES < (double)caches->levels[i].bytes)
            level = MT_MIN(MT_MAX(caches->levels[i].level, 1), LAST_CACHE);
    bool only_stores = (site->flags & (MT_SITE_LOADS | MT_SITE_STORES)) == MT_SITE_STORES;
    union perf_mem_data_src source = {.mem_op = only_stores ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD,
                                      .mem_lvl = PERF_MEM_LVL_HIT | levels[level - 1].bit,
                                      .mem_lvl_num = levels[level - 1].number};
    return (struct mt_prediction){source.val, levels[level - 1].latency};
}
