#include "model/cache/set_caches.h"

#include "arch/variants.h"
#include "base/pages.h"
#include "base/random.h"

enum {
    /* Time goes up in steps of this size, which leaves room for the way in a stamp's low bits. */
    TIME_STEP = MT_MOST_WAYS,
    /* Lines that collide often enough to matter come within a few accesses of each other. */
    LONGEST_LOOK_BACK = 128,
    BLOCK = 256, /* accesses that go through one level before the next */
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

static MT_ALWAYS_INLINE struct mt_cache_set *second_set(const struct mt_set_cache *cache,
                                                        struct mt_origins *origins, mt_entry entry)
{
    bool huge = mt_origin_at(origins, mt_origins_of(origins, entry)->origin)->huge_pages;
    unsigned page_bits = huge ? MT_HUGE_PAGE_BITS : MT_PAGE_BITS;
    uint64_t address = mt_entry_address(entry);
    uint64_t physical = address ^ mt_hash(address >> page_bits) << page_bits;
    return &cache->sets[physical >> MT_LINE_BITS & (cache->set_count - 1)];
}

/* Takes the accesses that `missed` lists through the second level. Its sets are all fetched before
 * the first is searched, so that the real machine's misses overlap. */
static MT_ALWAYS_INLINE void run_second(struct mt_set_cache *cache, struct mt_origins *origins,
                                        const mt_entry *entries, const uint16_t *missed,
                                        size_t count, uint8_t *restrict misses)
{
    struct mt_cache_set *sets[BLOCK];
    for (size_t i = 0; i < count; i++) {
        sets[i] = second_set(cache, origins, entries[missed[i]]);
        __builtin_prefetch(sets[i]->tags);
        __builtin_prefetch(sets[i]->stamps);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t tag = tag_of(entries[missed[i]], cache->set_count);
        misses[missed[i]] |= search(sets[i], tag, cache->now += TIME_STEP) >= MT_MOST_WAYS ? 2 : 0;
    }
}

/* Lists the misses in `missed`, and returns their number. */
static MT_ALWAYS_INLINE size_t run_first(struct mt_set_caches *caches, const mt_entry *entries,
                                         size_t count, uint16_t *restrict missed,
                                         uint8_t *restrict misses)
{
    struct mt_set_cache first = caches->levels[0];
    size_t listed = 0;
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
        missed[listed] = (uint16_t)i;
        listed += misses[i] = way >= MT_MOST_WAYS;
    }
    caches->levels[0].now = first.now;
    return listed;
}

static MT_ALWAYS_INLINE void run(struct mt_set_caches *caches, struct mt_origins *origins,
                                 const mt_entry *entries, size_t count, uint8_t *restrict misses)
{
    uint16_t missed[BLOCK];
    for (size_t at = 0; at < count; at += BLOCK) {
        size_t listed =
            run_first(caches, entries + at, MT_MIN(count - at, (size_t)BLOCK), missed, misses + at);
        if (caches->levels[1].sets)
            run_second(&caches->levels[1], origins, entries + at, missed, listed, misses + at);
    }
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
