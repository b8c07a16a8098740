/* Simulates the first two levels of cache with their real sets and ways, and LRU replacement. The
 * second level sees only the misses of the first. Signal-safe.
 *
 * A cache takes a line's set from its physical address. Only the offset within the page is known
 * here, which is enough for the first level of any x86 CPU. For the other bits a hash of the page's
 * number stands in, so pages land in the second level at random, as they do under Linux. */
#ifndef MT_MODEL_CACHE_SET_CACHES_H
#define MT_MODEL_CACHE_SET_CACHES_H

#include "model/cache/geometry.h"
#include "model/exact/chain_block.h"
#include "model/origins.h"

enum { MT_MOST_WAYS = 16, MT_HINT_BITS = 12 };

struct mt_set_cache {
    struct mt_cache_set {
        uint32_t tags[MT_MOST_WAYS];
        uint32_t stamps[MT_MOST_WAYS]; /* the time of the way's last use, and below it the way */
    } * sets;
    uint32_t set_count, ways, now;
};

struct mt_set_caches {
    struct mt_set_cache levels[MT_SET_LEVELS];
    /* By a hash of a cache line: the way of the first level that it was last found in. Most hits
     * need no search. */
    uint8_t hints[1 << MT_HINT_BITS];
};

/* False without memory. */
bool mt_set_caches_open(struct mt_set_caches *caches, const struct mt_geometry *geometry);
void mt_set_caches_empty(struct mt_set_caches *caches);
void mt_set_caches_free(struct mt_set_caches *caches);

struct mt_set_batch {
    const mt_entry *entries;
    size_t count;                   /* at most 65,536 */
    const struct mt_chains *chains; /* of these accesses, or NULL; they only save time */
};

struct mt_set_miss {
    uint16_t at;    /* the access */
    uint8_t levels; /* a bit for each level that it missed, with bit 0 for the first */
};

/* Takes the accesses through the caches, of which there must be one at least. Lists the misses in
 * order, and returns their number; `misses` needs room for every access. `origins` gives the page
 * sizes. */
size_t mt_set_caches_run(struct mt_set_caches *caches, struct mt_origins *origins,
                         struct mt_set_batch batch, struct mt_set_miss *misses);

/* Access `at` has had a conflict miss. This looks back for another cache line in the same set of
 * the first level, and counts the gap between the two in the origin's majority vote. */
void mt_note_collision_gap(const struct mt_geometry *geometry, struct mt_origin *origin,
                           const mt_entry *entries, size_t at);

#endif
