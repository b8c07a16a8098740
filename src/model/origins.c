#include "model/origins.h"

#include "base/pages.h"

/* The last rows of the table take the overflow: one for each set of regions and kind of access. */
enum { KEPT_FOR_OVERFLOW = 256 };

struct mt_site_history {
    uint64_t address; /* of the site's latest access */
    struct mt_recent_steps recent;
    uint32_t run, seen; /* the run of consecutive accesses that it was last in, and how often */
};

static const size_t SITE_BYTES =
    MT_MOST_SITES *
    (sizeof(struct mt_site_origin) + sizeof(struct mt_site_history) + sizeof(uint16_t));

bool mt_origins_open(struct mt_origins *origins, uint32_t most)
{
    origins->table = (struct mt_table)MT_TABLE_OF(struct mt_origin, fixed, most);
    origins->by_site = mt_pages_get(SITE_BYTES);
    if (!origins->by_site)
        return false;
    origins->histories = (struct mt_site_history *)(origins->by_site + MT_MOST_SITES);
    origins->known_sites = (uint16_t *)(origins->histories + MT_MOST_SITES);
    mt_origins_clear(origins);
    return origins->table.count == 2;
}

static void forget_sites(struct mt_origins *origins)
{
    while (origins->known_count)
        origins->by_site[origins->known_sites[--origins->known_count]] = (struct mt_site_origin){0};
}

void mt_origins_clear(struct mt_origins *origins)
{
    forget_sites(origins);
    mt_table_clear(&origins->table);
    mt_table_get(&origins->table, &(struct mt_origin){.context = UINT32_MAX});
    mt_table_get(&origins->table,
                 &(struct mt_origin){0}); /* for when the overflow rows run out too */
    origins->overflows = 0;
}

void mt_origins_free(struct mt_origins *origins)
{
    mt_table_free(&origins->table);
    mt_pages_put(origins->by_site, SITE_BYTES);
    *origins = (struct mt_origins){0};
}

void mt_origins_set_scene(struct mt_origins *origins, const struct mt_scene *scene)
{
    const struct mt_scene *old = &origins->scene;
    bool other_sites = scene->sites != old->sites || scene->sites_edition != old->sites_edition;
    if (other_sites || scene->objects_edition != old->objects_edition ||
        scene->context != old->context)
        forget_sites(origins);
    origins->run += other_sites;
    origins->scene = *scene;
}

uint16_t mt_origins_get(struct mt_origins *origins, uint64_t place, uint32_t object, bool store)
{
    struct mt_table *table = &origins->table;
    struct mt_origin key = {place, origins->scene.context, (uint16_t)object, .store = store};
    bool has_room = table->count + KEPT_FOR_OVERFLOW < table->limit;
    const struct mt_origin *origin =
        has_room ? mt_table_get(table, &key) : mt_table_find(table, &key);
    if (!origin) {
        origins->overflows++;
        origin = mt_table_get(table, &(struct mt_origin){.context = key.context, .store = store});
    }
    return origin ? (uint16_t)mt_table_index(table, origin) : 1;
}

void mt_origins_look_up(struct mt_origins *origins, mt_entry entry)
{
    uint32_t number = mt_entry_site(entry);
    const struct mt_site *site = &origins->scene.sites[number];
    struct mt_object_range span = origins->find_object(origins->argument, mt_entry_address(entry));
    if (!origins->by_site[number].origin)
        origins->known_sites[origins->known_count++] = (uint16_t)number;
    uint16_t origin = mt_origins_get(origins, site->place, span.object, site->store);
    mt_origin_at(origins, origin)->fixed = site->fixed;
    mt_origin_at(origins, origin)->object_bytes = span.object_bytes;
    mt_origin_at(origins, origin)->huge_pages = span.huge_pages;
    origins->by_site[number] = (struct mt_site_origin){
        .low = span.low,
        .size = span.high - span.low,
        .bytes = site->size < MT_LINE_BYTES ? (UINT64_C(1) << site->size) - 1 : UINT64_MAX,
        .origin = origin};
}

void mt_origins_classify(struct mt_origins *origins, const mt_entry *entries, size_t count,
                         bool continues)
{
    origins->run += !continues;
    for (const mt_entry *entry = entries; entry < entries + count; entry++) {
        struct mt_origin *origin = mt_origin_at(origins, mt_origins_of(origins, *entry)->origin);
        struct mt_site_history *site = &origins->histories[mt_entry_site(*entry)];
        int64_t step = (int64_t)(mt_entry_address(*entry) - site->address);
        site->address = mt_entry_address(*entry);
        site->seen = site->run == origins->run ? site->seen + 1 : 0;
        site->run = origins->run;
        origin->words |= (uint8_t)(1U << *entry / 8 % 8);
        /* A site's first access in a run has no step, and its second has none to compare with. */
        if (site->seen >= 2)
            mt_steps_count(&origin->steps, &site->recent, step);
        else if (site->seen)
            mt_steps_remember(&site->recent, step);
    }
}

enum mt_pattern mt_origin_pattern(const struct mt_origin *origin)
{
    if (!origin->place)
        return MT_PATTERNS;
    return origin->fixed ? MT_PATTERN_CONSTANT : mt_steps_pattern(&origin->steps);
}

/* The share of an origin's misses that a stride prefetcher hides: those whose step it could
 * foresee. Intel documents strides of up to 2 KiB for its prefetcher, and none crosses a page far
 * ahead. */
static double prefetched_share(const struct mt_origin *origin)
{
    const int64_t longest = 2048;
    const struct mt_step_counts *steps = &origin->steps;
    bool follows = !origin->fixed && mt_steps_motion(steps) == MT_PATTERN_STRIDED &&
                   steps->stride <= longest && steps->stride >= -longest;
    return follows ? (double)steps->foreseen / (double)steps->moves : 0;
}

void mt_origin_describe(const struct mt_origin *origin, struct mt_locality *locality)
{
    enum mt_pattern pattern = mt_origin_pattern(origin);
    locality->stores = origin->store ? locality->accesses : 0;
    if (pattern != MT_PATTERNS)
        locality->pattern[pattern] = locality->accesses;
    locality->real.on_huge_pages = origin->huge_pages ? locality->accesses : 0;
    double hidden = prefetched_share(origin);
    for (size_t bin = MT_FIRST_REPLICATE_BIN; bin <= MT_REUSE_BINS; bin++)
        locality->prefetched[bin - MT_FIRST_REPLICATE_BIN] =
            hidden * (bin < MT_REUSE_BINS ? locality->reuse[bin] : locality->beyond);
    uint64_t followed = origin->followed;
    if (!followed)
        return;
    locality->fetched_lines = locality->beyond;
    for (size_t bin = MT_FAR_BIN; bin < MT_REUSE_BINS; bin++)
        locality->fetched_lines += locality->reuse[bin];
    locality->used_bytes = locality->fetched_lines * (double)origin->used_bytes / (double)followed;
}
