/* The loops without a look-up are written for the compiler to vectorise, and none branches on
 * whether an access has a link. */
#include "model/exact/near.h"

enum {
    GROUP = MT_CHAIN_GROUP,
    NO_REUSE = MT_NEAR_BINS - 1,   /* the bin under which the starts of chains are counted */
    NOTHING_USED = MT_CHAIN_BLOCK, /* the member of `used` that stays 0 */
};

struct near_job {
    struct mt_near *near;
    struct mt_origins *origins;
    const mt_entry *entries;
    size_t count;
    struct mt_near_tally *tallies;
};

static MT_ALWAYS_INLINE unsigned kind_of(unsigned bin, unsigned time_bin, bool spatial)
{
    return (bin * MT_NEAR_TIME_BINS + time_bin) * 2 + spatial;
}

/* Puts each link as the number of accesses that it skips, INT8_MAX for none, and as its source. */
static MT_ALWAYS_INLINE void read_links(struct mt_near *near, size_t count)
{
    for (uint16_t i = 0; i < (uint16_t)MT_ROUND_UP(count, GROUP); i++) {
        uint8_t back = near->chains.back[i];
        near->skipped[GROUP + i] = (int8_t)((back - 1) & INT8_MAX);
        near->source[i] = back ? (uint16_t)(i - back) : NOTHING_USED;
    }
}

/* A link's distance is the number of accesses that it skips, less one for each link that lies
 * wholly within it: such an access adds no line. */
static MT_ALWAYS_INLINE void measure_group(const int8_t *restrict skipped,
                                           int8_t *restrict distance)
{
    int8_t room[GROUP];
    for (int i = 0; i < GROUP; i++)
        room[i] = distance[i] = skipped[i];
#pragma GCC unroll 9
    for (int back = 1; back < GROUP; back++)
        for (int i = 0; i < GROUP; i++) {
            room[i]--;
            distance[i] = (int8_t)(skipped[i - back] < room[i] ? distance[i] - 1 : distance[i]);
        }
}

static MT_ALWAYS_INLINE void find_kinds(struct mt_near *near, size_t count)
{
    for (size_t first = 0; first < count; first += GROUP) {
        int8_t distances[GROUP];
        measure_group(&near->skipped[GROUP + first], distances);
        for (size_t i = 0; i < GROUP; i++) {
            int8_t distance = distances[i], skipped = near->skipped[GROUP + first + i];
            uint8_t bin = (distance >= 1) + (distance >= 2) + (distance >= 4) + (distance >= 8) +
                          (distance >= 16) + (distance >= 32);
            uint8_t time_bin = (skipped >= 4 - 1) + (skipped >= 16 - 1);
            near->kind[first + i] = (uint8_t)kind_of(skipped < GROUP ? bin : NO_REUSE, time_bin,
                                                     near->chains.moved[first + i]);
        }
    }
}

static MT_ALWAYS_INLINE void count_one(struct near_job job, size_t i,
                                       const struct mt_site_origin *site)
{
    struct mt_near *near = job.near;
    uint16_t origin = site->origin;
    near->used[i] = near->used[near->source[i]] | site->bytes << job.entries[i] % MT_LINE_BYTES;
    near->origin[i] = origin;
    job.tallies[origin].counts[near->kind[i]]++;
}

/* Counts from access `i` on. Returns the first whose origin has to be looked up, or the end.
 * Without that call in it, the loop keeps all that it needs in registers. */
static MT_ALWAYS_INLINE size_t count_known(struct near_job job, size_t i)
{
    const struct mt_site_origin *by_site = job.origins->by_site;
#pragma GCC unroll 4
    for (; i < job.count; i++) {
        mt_entry entry = job.entries[i];
        const struct mt_site_origin *site = &by_site[mt_entry_site(entry)];
        if (MT_UNLIKELY(mt_entry_address(entry) - site->low >= site->size))
            break;
        count_one(job, i, site);
    }
    return i;
}

static MT_ALWAYS_INLINE void run(struct near_job job)
{
    read_links(job.near, job.count);
    find_kinds(job.near, job.count);
    for (size_t i = 0; (i = count_known(job, i)) < job.count; i++)
        count_one(job, i, mt_origins_of(job.origins, job.entries[i]));
}

MT_FOR_AVX2 static void run_with_avx2(struct near_job job)
{
    run(job);
}

MT_FOR_AVX512 static void run_with_avx512(struct near_job job)
{
    run(job);
}

void mt_near_count(struct mt_near *near, struct mt_origins *origins, const mt_entry *entries,
                   size_t count, struct mt_near_tally *tallies, enum mt_cpu cpu)
{
    struct near_job job = {near, origins, entries, count, tallies};
    if (cpu == MT_CPU_AVX512)
        run_with_avx512(job);
    else if (cpu == MT_CPU_AVX2)
        run_with_avx2(job);
    else
        run(job);
}

void mt_near_describe(const struct mt_near_tally *tally, struct mt_locality *locality)
{
    for (unsigned bin = 0; bin < NO_REUSE; bin++)
        for (unsigned time_bin = 0; time_bin < MT_NEAR_TIME_BINS; time_bin++) {
            double spatial = (double)tally->counts[kind_of(bin, time_bin, true)];
            double reuses = (double)tally->counts[kind_of(bin, time_bin, false)] + spatial;
            locality->reuse[bin] += reuses;
            locality->time[time_bin] += reuses;
            locality->spatial += spatial;
        }
}
