#include "model/cache/set_caches.h"

#include "arch/variants.h"
#include "base/pages.h"

enum {
    /* Time goes up in steps of this size, which leaves room for the way in a stamp's low bits. */
    TIME_STEP = MT_MOST_WAYS,
    /* Lines that collide often enough to matter come within a few accesses of each other. */
    LONGEST_LOOK_BACK = 128,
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

bool mt_set_caches_open(struct mt_set_caches *caches, const struct mt_geometry *geometry)
{
    for (size_t level = 0; level < MT_SET_LEVELS && geometry->levels[level].ways; level++) {
        struct mt_set_cache *cache = &caches->levels[level];
        /* A cache with more ways than fit here is taken as one with more sets and fewer ways. */
        uint32_t lines = geometry->levels[level].lines;
        cache->set_count = UINT32_C(1)
                           << (mt_bit_length(MT_MAX(lines / geometry->levels[level].ways, 1U)) - 1);
        while (lines / cache->set_count > MT_MOST_WAYS)
            cache->set_count *= 2;
        cache->ways = MT_MAX(lines / cache->set_count, 1U);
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

/* Uses the line, in place of the oldest if it is not there. Returns its way, plus MT_MOST_WAYS for
 * a miss. The loop is written for the compiler to vectorise. */
static MT_ALWAYS_INLINE uint32_t search(struct mt_cache_set *set, uint32_t tag, uint32_t now)
{
    uint32_t least = UINT32_MAX;
    for (uint32_t way = 0; way < MT_MOST_WAYS; way++) {
        /* A way that holds the line keeps only its number, which is less than any other key. */
        uint32_t key =
            set->tags[way] == tag ? set->stamps[way] % TIME_STEP : set->stamps[way] | LATEST_TIME;
        least = key < least ? key : least;
    }
    uint32_t way = least % TIME_STEP;
    set->tags[way] = tag;
    set->stamps[way] = now + way;
    return way + (least >= LATEST_TIME ? MT_MOST_WAYS : 0);
}

static MT_ALWAYS_INLINE bool misses_second(struct mt_set_cache *cache, struct mt_origins *origins,
                                           mt_entry entry)
{
    if (!cache->sets)
        return false;
    bool huge = mt_origin_at(origins, mt_origins_of(origins, entry)->origin)->huge_pages;
    unsigned page_bits = huge ? MT_HUGE_PAGE_BITS : MT_PAGE_BITS;
    uint64_t address = mt_entry_address(entry);
    uint64_t physical = address ^ mt_hash(address >> page_bits) << page_bits;
    struct mt_cache_set *set = &cache->sets[physical >> MT_LINE_BITS & (cache->set_count - 1)];
    return search(set, tag_of(entry, cache->set_count), cache->now += TIME_STEP) >= MT_MOST_WAYS;
}

static MT_ALWAYS_INLINE void run(struct mt_set_caches *caches, struct mt_origins *origins,
                                 const mt_entry *entries, size_t count, uint8_t *restrict misses)
{
    struct mt_set_cache first = caches->levels[0];
    for (size_t i = 0; i < count; i++) {
        uint32_t line = (uint32_t)(entries[i] >> MT_LINE_BITS),
                 tag = tag_of(entries[i], first.set_count);
        struct mt_cache_set *set = &first.sets[line & (first.set_count - 1)];
        uint8_t *hint =
            &caches->hints[line * (uint32_t)(MT_GOLDEN_RATIO_64 >> 32) >> (32 - MT_HINT_BITS)];
        uint32_t way = *hint;
        first.now += TIME_STEP;
        misses[i] = 0;
        if (MT_LIKELY(set->tags[way] == tag)) {
            set->stamps[way] = first.now + way;
            continue;
        }
        way = search(set, tag, first.now);
        *hint = way % MT_MOST_WAYS;
        if (way >= MT_MOST_WAYS)
            misses[i] = (uint8_t)(1 + 2 * misses_second(&caches->levels[1], origins, entries[i]));
    }
    caches->levels[0].now = first.now;
}

MT_FOR_AVX2 static void run_with_avx2(struct mt_set_caches *caches, struct mt_origins *origins,
                                      const mt_entry *entries, size_t count, uint8_t *misses)
{
    run(caches, origins, entries, count, misses);
}

void mt_set_caches_run(struct mt_set_caches *caches, struct mt_origins *origins,
                       const mt_entry *entries, size_t count, uint8_t *misses)
{
    for (struct mt_set_cache *cache = caches->levels; cache < caches->levels + MT_SET_LEVELS;
         cache++)
        if (cache->now + (count + 1) * TIME_STEP >= LATEST_TIME)
            rewind_time(cache, LATEST_TIME / 2);
    if (MT_HAS_AVX2)
        run_with_avx2(caches, origins, entries, count, misses);
    else
        run(caches, origins, entries, count, misses);
}

void mt_set_caches_note_gap(const struct mt_set_caches *caches, struct mt_origin *origin,
                            const mt_entry *entries, size_t at)
{
    uint64_t line = mt_entry_address(entries[at]) >> MT_LINE_BITS;
    for (size_t back = 1; back <= MT_MIN(at, (size_t)LONGEST_LOOK_BACK); back++) {
        uint64_t other = mt_entry_address(entries[at - back]) >> MT_LINE_BITS;
        uint64_t gap = MT_MAX(line, other) - MT_MIN(line, other);
        if (gap && !(gap & (caches->levels[0].set_count - 1))) {
            mt_majority_vote(&origin->collision_gap, (int64_t)(gap << MT_LINE_BITS));
            return;
        }
    }
}
