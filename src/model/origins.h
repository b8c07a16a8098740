/* An origin is where a set of accesses comes from: one instruction, touching one object, while one
 * set of regions is open. Locality is measured for each origin, and every table of the report is a
 * sum over origins. Signal-safe. One thread changes its origins, and any thread may read them. */
#ifndef MT_MODEL_ORIGINS_H
#define MT_MODEL_ORIGINS_H

#include "base/table.h"
#include "model/entry.h"
#include "model/steps.h"

/* The cache lines of a 32 KiB cache. Reuse at this distance or more is called far. */
enum { MT_FAR_LINES = 1 << (MT_FAR_BIN - 1) };

struct mt_origin {
    /* The key. `place` and `object` are 0 in the origin that takes the overflow of a full table. */
    uint64_t place;
    uint32_t context;
    uint16_t object, store;

    bool fixed;      /* see mt_site */
    bool huge_pages; /* its latest address was on one */
    uint8_t words;   /* a bit for each 8-byte word of a cache line that it was seen to use */
    uint64_t object_bytes;
    struct mt_step_counts steps;
    struct mt_majority collision_gap; /* in bytes, to the cache lines that it conflicts with */
    /* The cache lines that it fetched and that were seen to leave a 32 KiB cache again, and how
     * many of their bytes had been used by then. */
    uint64_t followed, used_bytes;
};

/* The addresses from `low` up to `high` belong to `object`. */
struct mt_object_range {
    uint64_t low, high;
    uint32_t object;
    uint64_t object_bytes; /* of all its blocks, or 0 if that is not known */
    bool huge_pages;
};

/* A site's latest origin, which holds for the `size` bytes from `low` on. */
struct mt_site_origin {
    uint64_t low, size;
    uint64_t bytes; /* a bit for each byte that an access at the start of a cache line uses */
    uint16_t origin;
};

/* What is needed to find the origins of a batch of entries. An edition changes whenever the sites
 * or the objects do, which makes the remembered origins stale. */
struct mt_scene {
    const struct mt_site *sites;
    unsigned sites_edition, objects_edition;
    uint32_t context;
};

struct mt_origins {
    struct mt_table table; /* origin 0 stands for none */
    struct mt_object_range (*find_object)(void *argument, uint64_t address);
    void *argument;
    struct mt_scene scene;
    struct mt_site_origin *by_site;
    struct mt_site_history *histories; /* by site */
    uint16_t *known_sites;             /* those that have an entry in `by_site` */
    uint32_t known_count;
    uint32_t run; /* counts the gaps in the accesses that were classified */
    uint64_t overflows;
};

/* Receives the results of an analysis: the locality of each origin, and the far reuses that the
 * instruction at `reuse_place` made of cache lines that `use` had touched last. */
struct mt_locality_sink {
    void (*origin)(void *self, const struct mt_origin *origin, const struct mt_locality *locality);
    void (*pair)(void *self, const struct mt_origin *use, uint64_t reuse_place, double reuses,
                 double log2_distance);
    void *self;
};

/* Set find_object first. `most` is below 65536. False without memory. */
bool mt_origins_open(struct mt_origins *origins, uint32_t most);
void mt_origins_clear(struct mt_origins *origins);
void mt_origins_free(struct mt_origins *origins);

void mt_origins_set_scene(struct mt_origins *origins, const struct mt_scene *scene);

/* The origin's number, which is never 0. The origin is added if it is new. */
uint16_t mt_origins_get(struct mt_origins *origins, uint64_t place, uint32_t object, bool store);

/* The slow part of mt_origins_of. */
void mt_origins_look_up(struct mt_origins *origins, mt_entry entry);

static MT_ALWAYS_INLINE const struct mt_site_origin *mt_origins_of(struct mt_origins *origins,
                                                                   mt_entry entry)
{
    const struct mt_site_origin *known = &origins->by_site[mt_entry_site(entry)];
    if (MT_UNLIKELY(mt_entry_address(entry) - known->low >= known->size))
        mt_origins_look_up(origins, entry);
    return known;
}

static inline struct mt_origin *mt_origin_at(const struct mt_origins *origins, size_t number)
{
    return (struct mt_origin *)origins->table.rows + number;
}

/* Counts the steps of consecutive accesses. Set `continues` if they follow the last ones that were
 * given without a gap. */
void mt_origins_classify(struct mt_origins *origins, const mt_entry *entries, size_t count,
                         bool continues);

/* Notes that a cache line has left a 32 KiB cache. `used` has a bit for each byte that was used
 * during its stay, and those are credited to the origin that fetched it. */
static MT_ALWAYS_INLINE void mt_origins_evict(struct mt_origins *origins, uint16_t fetcher,
                                              uint64_t used)
{
    mt_origin_at(origins, fetcher)->followed++;
    mt_origin_at(origins, fetcher)->used_bytes += (uint64_t)__builtin_popcountll(used);
}

/* MT_PATTERNS if too few of its accesses were seen in a row. */
enum mt_pattern mt_origin_pattern(const struct mt_origin *origin);

/* Fills in the members of `locality` that follow from the origin itself. The accesses and the
 * distances must be set. */
void mt_origin_describe(const struct mt_origin *origin, struct mt_locality *locality);

#endif
