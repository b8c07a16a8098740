#include "model/cache/set_caches.h"

#include "arch/variants.h"
#include "base/pages.h"
#include "base/random.h"

enum {
    /* Time goes up in steps of this size, which leaves room for the way in a stamp's low bits. */
    TIME_STEP = MT_MOST_WAYS,
    /* Lines that collide often enough to matter come within a few accesses of each other. */
    LONGEST_LOOK_BACK = 128,
    AT_ONCE = 64, /* sets of the second level that are fetched together */
};
static const uint32_t LATEST_TIME = UINT32_C(1) << 31;

/* Moves time back by `amount`. Lines older than that lose only their order among themselves. */
static void rewind_time(struct mt_set_cache *cache, uint32_t amount)
{
    for (struct mt_cache_set *set = cache->sets; set < cache->sets + cache->set_count; set++)
        for (uint32_t way = 0; way < cache->ways; way++)
            set->stamps[way] = set->stamps[way] >= amount ? set->stamps[way] - amount : way;
    cache->now -= amount;
}

void mt_set_caches_empty(struct mt_set_caches *caches)
{
    for (struct mt_set_cache *cache = caches->levels; cache < caches->levels + MT_SET_LEVELS;
         cache++) {
        cache->now = 0;
        /* A way that the cache lacks is never the oldest, and no line has the tag of an empty one.
         */
        for (struct mt_cache_set *set = cache->sets; set && set < cache->sets + cache->set_count;
             set++)
            for (uint32_t way = 0; way < MT_MOST_WAYS; way++) {
                set->tags[way] = UINT32_MAX;
                set->stamps[way] = way < cache->ways ? way : UINT32_MAX;
            }
    }
}

/* A cache with more ways than fit here is taken as one with more sets and fewer ways. */
static uint32_t sets_of(struct mt_cache_shape shape)
{
    uint32_t count = UINT32_C(1) << (mt_bit_length(MT_MAX(shape.lines / shape.ways, 1U)) - 1);
    while (shape.lines / count > MT_MOST_WAYS)
        count *= 2;
    return count;
}

bool mt_set_caches_open(struct mt_set_caches *caches, const struct mt_geometry *geometry)
{
    for (size_t level = 0; level < MT_SET_LEVELS && geometry->levels[level].ways; level++) {
        struct mt_set_cache *cache = &caches->levels[level];
        cache->set_count = sets_of(geometry->levels[level]);
        cache->ways = MT_MAX(geometry->levels[level].lines / cache->set_count, 1U);
        cache->sets = mt_pages_get(cache->set_count * sizeof *cache->sets);
        if (!cache->sets)
            return false;
    }
    mt_set_caches_empty(caches);
    return true;
}

void mt_set_caches_free(struct mt_set_caches *caches)
{
    for (struct mt_set_cache *cache = caches->levels; cache < caches->levels + MT_SET_LEVELS;
         cache++)
        mt_pages_put(cache->sets, cache->set_count * sizeof *cache->sets);
    *caches = (struct mt_set_caches){0};
}

/* The bits of a line's number above its offset in the page. Two lines in one set have the same tag
 * only if they are a multiple of 8 TiB apart. */
static MT_ALWAYS_INLINE uint32_t tag_of(mt_entry entry, uint32_t set_count)
{
    return (uint32_t)(mt_entry_address(entry) >> MT_LINE_BITS >>
                      __builtin_ctz(MT_MIN(set_count, 64U))) &
           INT32_MAX;
}

/* The way that holds the line. If none does, it gives the oldest way's stamp with LATEST_TIME
 * added. The loop is written for the compiler to vectorise. */
static MT_ALWAYS_INLINE uint32_t search(const struct mt_cache_set *set, uint32_t tag)
{
    uint32_t least = UINT32_MAX;
    for (uint32_t way = 0; way < MT_MOST_WAYS; way++) {
        /* A way that holds the line keeps only its number, which is less than any other key. */
        uint32_t key =
            set->tags[way] == tag ? set->stamps[way] % TIME_STEP : set->stamps[way] | LATEST_TIME;
        least = key < least ? key : least;
    }
    return least;
}

/* Puts the line in the way that `search` found, and returns whether that was a miss. */
static MT_ALWAYS_INLINE bool occupy(struct mt_cache_set *set, uint32_t found, uint32_t tag,
                                    uint32_t time)
{
    uint32_t way = found % TIME_STEP;
    set->tags[way] = tag;
    set->stamps[way] = time + way;
    return found >= LATEST_TIME;
}

static MT_ALWAYS_INLINE struct mt_cache_set *second_set(const struct mt_set_cache *cache,
                                                        struct mt_origins *origins, mt_entry entry)
{
    bool huge = mt_origin_at(origins, mt_origins_of(origins, entry)->origin)->huge_pages;
    unsigned page_bits = huge ? MT_HUGE_PAGE_BITS : MT_PAGE_BITS;
    uint64_t address = mt_entry_address(entry);
    uint64_t physical = address ^ mt_hash(address >> page_bits) << page_bits;
    return &cache->sets[physical >> MT_LINE_BITS & (cache->set_count - 1)];
}

/* Takes the first level's misses through the second level. Its sets are all fetched before the
 * first is searched, so that the real machine's misses overlap. */
static MT_ALWAYS_INLINE void run_second(struct mt_set_cache *cache, struct mt_origins *origins,
                                        const mt_entry *entries, struct mt_set_miss *misses,
                                        size_t count)
{
    struct mt_cache_set *sets[AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        sets[i] = second_set(cache, origins, entries[misses[i].at]);
        __builtin_prefetch(sets[i]->tags);
        __builtin_prefetch(sets[i]->stamps);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t tag = tag_of(entries[misses[i].at], cache->set_count);
        if (occupy(sets[i], search(sets[i], tag), tag, cache->now += TIME_STEP))
            misses[i].levels |= 2;
    }
}

/* The first level, while a batch of accesses goes through it. */
struct pass {
    struct mt_set_cache cache; /* `now` is the time before the batch */
    uint8_t *hints;
    const mt_entry *entries;
    struct mt_set_miss *misses;
    size_t listed;
};

static MT_ALWAYS_INLINE uint32_t time_of(const struct pass *pass, size_t at)
{
    return pass->cache.now + (uint32_t)(at + 1) * TIME_STEP;
}

/* Uses the line of access `at`, and stamps it with `time`. If that would evict a line that was used
 * at `recent` or later, it changes nothing and returns false. */
static MT_ALWAYS_INLINE bool use_line(struct pass *pass, size_t at, uint32_t time, uint32_t recent)
{
    mt_entry entry = pass->entries[at];
    uint32_t line = (uint32_t)(entry >> MT_LINE_BITS), tag = tag_of(entry, pass->cache.set_count);
    struct mt_cache_set *set = &pass->cache.sets[line & (pass->cache.set_count - 1)];
    uint8_t *hint =
        &pass->hints[line * (uint32_t)(MT_GOLDEN_RATIO_64 >> 32) >> (32 - MT_HINT_BITS)];
    uint32_t way = *hint;
    if (MT_LIKELY(set->tags[way] == tag)) {
        set->stamps[way] = time + way;
        return true;
    }
    uint32_t found = search(set, tag);
    if (MT_UNLIKELY(found >= (uint64_t)LATEST_TIME + recent))
        return false;
    *hint = found % TIME_STEP;
    pass->misses[pass->listed] = (struct mt_set_miss){(uint16_t)at, 1};
    pass->listed += occupy(set, found, tag, time);
    return true;
}

/* Takes only the two ends of each chain through the cache. In between, the line has a stamp from
 * the future. That gives the same misses as long as every line that is evicted was last used more
 * than a link ago. At the first that is not, the recent lines get their true stamps back.
 * Returns how many of the accesses are done. */
static MT_ALWAYS_INLINE size_t follow_chains(struct pass *pass, const struct mt_chains *chains,
                                             size_t count)
{
    uint32_t future = time_of(pass, count);
    for (size_t group = 0; group < mt_chain_groups(count); group++) {
        uint64_t ends = chains->ends[group];
        for (uint64_t left = chains->starts[group] | ends; left;) {
            size_t at = mt_chain_pop(&left, group), reach = at - MT_MIN(at, MT_CHAIN_GROUP - 1U);
            uint32_t time = ends >> at % MT_CHAIN_GROUP & 1 ? time_of(pass, at) : future;
            if (use_line(pass, at, time, time_of(pass, reach)))
                continue;
            for (; reach < at; reach++)
                use_line(pass, reach, time_of(pass, reach), LATEST_TIME);
            return at;
        }
    }
    return count;
}

static MT_ALWAYS_INLINE size_t run(struct mt_set_caches *caches, struct mt_origins *origins,
                                   struct mt_set_batch batch, struct mt_set_miss *misses)
{
    struct pass pass = {caches->levels[0], caches->hints, batch.entries, misses, 0};
    size_t done = batch.chains ? follow_chains(&pass, batch.chains, batch.count) : 0;
    for (size_t at = done; at < batch.count; at++)
        use_line(&pass, at, time_of(&pass, at), LATEST_TIME);
    caches->levels[0].now += (uint32_t)batch.count * TIME_STEP;
    for (size_t at = 0; caches->levels[1].sets && at < pass.listed; at += AT_ONCE)
        run_second(&caches->levels[1], origins, batch.entries, misses + at,
                   MT_MIN(pass.listed - at, (size_t)AT_ONCE));
    return pass.listed;
}

MT_FOR_AVX2 static size_t run_with_avx2(struct mt_set_caches *caches, struct mt_origins *origins,
                                        struct mt_set_batch batch, struct mt_set_miss *misses)
{
    return run(caches, origins, batch, misses);
}

size_t mt_set_caches_run(struct mt_set_caches *caches, struct mt_origins *origins,
                         struct mt_set_batch batch, struct mt_set_miss *misses)
{
    for (struct mt_set_cache *cache = caches->levels; cache < caches->levels + MT_SET_LEVELS;
         cache++)
        if (cache->now + (batch.count + 2) * TIME_STEP >= LATEST_TIME)
            rewind_time(cache, LATEST_TIME / 2);
    return MT_HAS_AVX2 ? run_with_avx2(caches, origins, batch, misses)
                       : run(caches, origins, batch, misses);
}

void mt_note_collision_gap(const struct mt_geometry *geometry, struct mt_origin *origin,
                           const mt_entry *entries, size_t at)
{
    uint64_t line = mt_entry_address(entries[at]) >> MT_LINE_BITS;
    uint32_t set_count = sets_of(geometry->levels[0]);
    for (size_t back = 1; back <= MT_MIN(at, (size_t)LONGEST_LOOK_BACK); back++) {
        uint64_t other = mt_entry_address(entries[at - back]) >> MT_LINE_BITS;
        uint64_t gap = MT_MAX(line, other) - MT_MIN(line, other);
        if (gap && !(gap & (set_count - 1))) {
            mt_majority_vote(&origin->collision_gap, (int64_t)(gap << MT_LINE_BITS));
            return;
        }
    }
}
