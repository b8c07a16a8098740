#include "model/cache/shared_caches.h"

#include "base/pages.h"
#include "base/sort.h"
#include "model/cache/caches.h"

#include <math.h>

/* In an LRU cache every line stays equally long after its last use, whoever it belongs to. So each
 * stream holds what it fetches in that time, which is the time that makes the holdings fill the
 * cache (Che's approximation). A stream that holds c bytes grows at the rate of its misses at c. */
enum { SIZES = 161, SIZES_PER_OCTAVE = 8, BISECTIONS = 60 };
static const double SHORTEST_STAY_S = 1e-12, LONGEST_STAY_S = 1e12;

struct growth {
    double seconds[SIZES]; /* to reach each size */
};

static double size_at(int index, double cache_bytes)
{
    return index < 0 ? 0 : cache_bytes * exp2((double)(index - SIZES + 1) / SIZES_PER_OCTAVE);
}

static void measure_growth(const struct mt_tenant *tenant, double cache_bytes,
                           struct growth *growth)
{
    double seconds = 0;
    for (int i = 0; i < SIZES; i++) {
        double low = size_at(i - 1, cache_bytes), high = size_at(i, cache_bytes);
        double misses = mt_locality_misses(tenant->locality, (low + high) / 2) / tenant->streams;
        seconds += misses > 0 ? (high - low) / MT_LINE_BYTES * tenant->seconds / misses : INFINITY;
        growth->seconds[i] = seconds;
    }
}

static double bytes_held(const struct growth *growth, double stay_s, double cache_bytes)
{
    int i = 0;
    while (i < SIZES && growth->seconds[i] <= stay_s)
        i++;
    if (i == SIZES)
        return cache_bytes;
    double before = i ? growth->seconds[i - 1] : 0, low = size_at(i - 1, cache_bytes);
    return low +
           (size_at(i, cache_bytes) - low) * (stay_s - before) / (growth->seconds[i] - before);
}

bool mt_share_cache(struct mt_tenant *tenants, size_t count, double cache_bytes)
{
    struct growth *growths = mt_pages_get(count * sizeof *growths);
    if (!growths)
        return false;
    for (size_t i = 0; i < count; i++)
        measure_growth(&tenants[i], cache_bytes, &growths[i]);
    double low = SHORTEST_STAY_S, high = LONGEST_STAY_S;
    for (int step = 0; step < BISECTIONS; step++) {
        double stay_s = sqrt(low * high), filled = 0;
        for (size_t i = 0; i < count; i++) {
            tenants[i].bytes = bytes_held(&growths[i], stay_s, cache_bytes);
            filled += tenants[i].streams * tenants[i].bytes;
        }
        *(filled > cache_bytes ? &high : &low) = stay_s;
    }
    mt_pages_put(growths, count * sizeof *growths);
    return true;
}

struct lodger {
    mt_text host, cache;
    struct mt_tenant tenant;
};

static int by_cache(const void *left, const void *right)
{
    const struct lodger *a = left, *b = right;
    return a->host != b->host ? MT_COMPARE(a->host, b->host) : MT_COMPARE(a->cache, b->cache);
}

/* Returns how many it wrote, with those of one cache together. */
static size_t list_lodgers(const struct mt_profile *profile, uint64_t cpus, struct lodger *lodgers)
{
    size_t count = 0;
    MT_EACH_ROW(row, profile, tenant) {
        const struct mt_rank_row *rank = MT_PROFILE_FIND(profile, rank, .rank = row->rank);
        if (!rank || !row->cache || !(rank->collecting_s > 0) || !(row->locality.accesses > 0))
            continue;
        /* Further threads use other caches, or take turns. */
        double streams = fmax(1, fmin(row->threads, (double)cpus));
        lodgers[count++] = (struct lodger){
            rank->host, row->cache, {&row->locality, streams, rank->collecting_s, 0}};
    }
    mt_sort(lodgers, count, sizeof *lodgers, by_cache);
    return count;
}

/* Adds the misses of one cache's tenants to `sum`, and returns their accesses. */
static double add_cache(struct mt_ranks_cache *sum, struct mt_tenant *tenants, size_t count)
{
    double accesses = 0, bytes = (double)sum->bytes;
    if (count < 2 || !mt_share_cache(tenants, count, bytes))
        return 0;
    sum->caches++;
    sum->ranks += count;
    for (size_t i = 0; i < count; i++) {
        accesses += tenants[i].locality->accesses;
        sum->alone += mt_locality_misses(tenants[i].locality, bytes / tenants[i].streams);
        sum->together += mt_locality_misses(tenants[i].locality, tenants[i].bytes);
    }
    return accesses;
}

struct mt_ranks_cache mt_predict_ranks_cache(const struct mt_profile *profile)
{
    struct mt_caches caches = mt_profile_caches(profile);
    const struct mt_cache_row *last = &caches.levels[caches.count - 1];
    struct mt_ranks_cache sum = {.level = last->level, .bytes = last->bytes};
    size_t rows = MT_ROW_COUNT(profile, tenant);
    struct lodger *lodgers = mt_pages_get(rows * sizeof *lodgers);
    struct mt_tenant *tenants = mt_pages_get(rows * sizeof *tenants);
    size_t count = lodgers && tenants ? list_lodgers(profile, last->cpus, lodgers) : 0;
    double accesses = 0;
    for (size_t first = 0, next = 0; first < count; first = next) {
        for (; next < count && by_cache(&lodgers[first], &lodgers[next]) == 0; next++)
            tenants[next - first] = lodgers[next].tenant;
        accesses += add_cache(&sum, tenants, next - first);
    }
    mt_pages_put(lodgers, rows * sizeof *lodgers);
    mt_pages_put(tenants, rows * sizeof *tenants);
    if (accesses > 0) {
        sum.alone /= accesses;
        sum.together /= accesses;
    }
    return sum;
}

struct mt_bounds mt_threads_miss_ratio(const struct mt_shared_reuse_row *reuse, double cache_bytes)
{
    struct mt_locality known = {0};
    double unknown = 0;
    for (int k = 0; k < MT_REUSE_BINS; k++) {
        known.reuse[k] = reuse->own[k] + reuse->foreign[k];
        *(ldexp(MT_LINE_BYTES, k - 1) >= cache_bytes ? &known.beyond : &unknown) +=
            reuse->at_least[k];
    }
    double misses = mt_locality_misses(&known, cache_bytes);
    if (!(reuse->accesses > 0))
        return (struct mt_bounds){0, 1};
    return (struct mt_bounds){fmin(1, misses / reuse->accesses),
                              fmin(1, (misses + unknown) / reuse->accesses)};
}

double mt_threads_coverage(const struct mt_shared_reuse_row *reuse)
{
    return reuse->busy_s > reuse->traced_s ? reuse->traced_s / reuse->busy_s : 1;
}

struct loss {
    mt_text module;
    uint64_t offset;
    mt_text object;
    double invalidations, accesses;
};

/* Of the reuses in a bin, the share that no other thread's store precedes, if those come at random
 * and `rate` times for each line of distance. */
static double undisturbed(int bin, double rate)
{
    return exp(-ldexp(rate, bin));
}

static double rate_that_loses(const struct mt_locality *locality, double lost)
{
    double low = 1e-30, high = 1e3;
    for (int step = 0; step < BISECTIONS; step++) {
        double rate = sqrt(low * high), disturbed = 0;
        for (int k = 0; k < MT_REUSE_BINS; k++)
            disturbed += locality->reuse[k] * (1 - undisturbed(k, rate));
        *(disturbed < lost ? &low : &high) = rate;
    }
    return low;
}

static void add_uninvalidated(struct mt_locality *sum, const struct mt_locality *term, double lost)
{
    double rate = lost > 0 ? rate_that_loses(term, lost) : 0;
    sum->beyond += term->beyond;
    sum->accesses += term->beyond;
    for (int k = 0; k < MT_REUSE_BINS; k++) {
        double kept = term->reuse[k] * undisturbed(k, rate);
        sum->reuse[k] += kept;
        sum->accesses += kept;
    }
}

static struct loss *loss_of(const struct mt_table *losses, const struct mt_memory_row *row)
{
    return mt_table_find(losses, &(struct loss){row->module, row->offset, .object = row->object});
}

struct mt_locality mt_uninvalidated_locality(const struct mt_profile *profile)
{
    struct mt_table losses = MT_TABLE_OF(struct loss, invalidations, 0);
    struct mt_locality sum = {0};
    MT_EACH_ROW(row, profile, sharing) {
        struct loss *loss =
            mt_table_get(&losses, &(struct loss){row->module, row->offset, .object = row->object});
        if (loss)
            loss->invalidations += row->invalidations;
    }
    /* An instruction has a row for each set of regions. */
    MT_EACH_ROW(row, profile, memory) {
        struct loss *loss = loss_of(&losses, row);
        if (loss)
            loss->accesses += row->locality.accesses;
    }
    MT_EACH_ROW(row, profile, memory) {
        const struct loss *loss = loss_of(&losses, row);
        double share = loss && loss->accesses > 0 ? loss->invalidations / loss->accesses : 0;
        add_uninvalidated(&sum, &row->locality, share * row->locality.accesses);
    }
    mt_table_free(&losses);
    return sum;
}
