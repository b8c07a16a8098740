#include "model/cache/caches.h"

#include <math.h>

struct mt_caches mt_profile_caches(const struct mt_profile *profile)
{
    static const struct mt_caches typical = {
        .count = 3,
        .levels = {{1, 32 << 10, 1}, {2, 1 << 20, 1}, {3, 32 << 20, 1}},
        .assumed = true};
    struct mt_caches caches = {0};
    for (uint64_t level = 1; level <= MT_MOST_CACHES; level++) {
        const struct mt_cache_row *row = MT_PROFILE_FIND(profile, cache, .level = level);
        if (row && row->bytes >= MT_LINE_BYTES)
            caches.levels[caches.count++] = *row;
    }
    caches = caches.count ? caches : typical;
    for (size_t i = 0; i < caches.count; i++) {
        caches.whole_bytes[i] = caches.levels[i].bytes;
        caches.sharers[i] = 1;
    }
    return caches;
}

double mt_profile_last_cache_users(const struct mt_profile *profile)
{
    double seconds = 0, sum = 0, squares = 0;
    MT_EACH_ROW(rank, profile, rank)
        seconds = fmax(seconds, rank->collecting_s);
    MT_EACH_ROW(cache, profile, last_cache) {
        sum += cache->cpu_s;
        squares += cache->cpu_s * cache->cpu_s;
    }
    return sum > 0 && seconds > 0 ? fmax(squares / sum / seconds, 1) : 1;
}

void mt_caches_divide(struct mt_caches *caches, double users, double usable_bytes)
{
    size_t last = caches->count - 1;
    double last_cpus = fmax((double)caches->levels[last].cpus, 1);
    caches->calibrated =
        usable_bytes >= MT_LINE_BYTES && usable_bytes < (double)caches->whole_bytes[last];
    for (size_t i = 0; i <= last; i++) {
        /* The kernel spreads threads over the cores before it puts two on one. */
        double cpus = fmax((double)caches->levels[i].cpus, 1);
        double sharers = fmax(round(fmin(users, last_cpus) * fmin(cpus / last_cpus, 1)), 1);
        double bytes =
            i == last && caches->calibrated ? usable_bytes : (double)caches->whole_bytes[i];
        caches->sharers[i] = (uint64_t)sharers;
        /* What fits a thread's own inner cache is not lost because the outer one is crowded. */
        caches->levels[i].bytes =
            MT_MAX((uint64_t)(bytes / sharers), i ? caches->levels[i - 1].bytes : MT_LINE_BYTES);
    }
}

struct mt_miss_causes mt_miss_causes(const struct mt_locality *locality,
                                     const struct mt_caches *caches, size_t level)
{
    double bytes = (double)caches->levels[level].bytes,
           misses = mt_locality_misses(locality, bytes);
    struct mt_miss_causes causes = {.conflict = NAN};
    if (level < MT_SET_LEVELS && locality->real.with_sets[level] > 0 && !caches->chosen) {
        double scale = locality->accesses / locality->real.with_sets[level];
        causes.conflict = scale * locality->real.conflicts[level];
        /* The simulation had the whole cache. If the thread had too, it knows best what missed. */
        if (caches->levels[level].bytes == caches->whole_bytes[level])
            misses = scale * locality->real.misses[level] - causes.conflict;
    }
    causes.first_touch = locality->beyond;
    causes.capacity = fmax(misses - locality->beyond, 0);
    causes.prefetched = locality->real.with_tlb > 0 ? fmin(mt_locality_prefetched(locality, bytes),
                                                           causes.first_touch + causes.capacity)
                                                    : NAN;
    return causes;
}

double mt_random_conflicts(const struct mt_locality *locality, double bytes, double ways)
{
    double lines = bytes / MT_LINE_BYTES, conflicts = 0;
    for (size_t bin = 1; bin < MT_REUSE_BINS; bin++) {
        /* At the bin's longest distance that fits, the lines in one set have a Poisson
         * distribution. */
        double mean = fmin(ldexp(1, (int)bin), lines) * ways / lines, term = exp(-mean), fewer = 0;
        for (unsigned count = 0; count < MT_MIN(ways, 1024); count++) {
            fewer += term;
            term *= mean / (count + 1);
        }
        conflicts +=
            locality->reuse[bin] * (1 - mt_bin_share_from(bin, lines)) * fmax(1 - fewer, 0);
    }
    return conflicts;
}
