#include "model/estimate/items.h"

#include "base/sort.h"
#include "model/tuning.h"

struct item_list {
    const struct mt_evidence *evidence;
    size_t origin_count;
    uint64_t *streams; /* a bit for each origin, so that its items agree even if it is changing */
    uint64_t *end;
};

static uint64_t gap(uint64_t left, uint64_t right)
{
    return left < right ? right - left : left - right;
}

bool mt_watch_concerns(const struct mt_evidence *evidence, const struct mt_watch *watch,
                       uint64_t place)
{
    uint64_t own =
        watch->reused ? watch->reuse_place : mt_origin_at(&evidence->origins, watch->origin)->place;
    return gap(own, place) < (uint64_t)mt_tuning.loop_bytes;
}

/* The origin on the watch's object that is nearest to the reuse, or else that of the use. */
static size_t owner_of(const struct item_list *listing, const struct mt_watch *watch)
{
    const struct mt_origin *origins = mt_origin_at(&listing->evidence->origins, 0);
    size_t owner = watch->origin;
    uint64_t nearest = (uint64_t)mt_tuning.loop_bytes;
    for (size_t i = 1; watch->reused && i < listing->origin_count; i++)
        if (origins[i].object == origins[watch->origin].object &&
            gap(origins[i].place, watch->reuse_place) < nearest) {
            nearest = gap(origins[i].place, watch->reuse_place);
            owner = i;
        }
    return owner;
}

/* A strided origin that has shown next to no reuse in the octaves just past the near one. */
static bool is_stream(const struct mt_evidence *evidence, size_t origin)
{
    const struct mt_origin_totals *totals = &evidence->totals[origin];
    return mt_origin_pattern(mt_origin_at(&evidence->origins, origin)) == MT_PATTERN_STRIDED &&
           (double)totals->early_reuses <=
               mt_tuning.stream_reuse_share * (double)totals->early_tries;
}

static void add(struct item_list *listing, size_t origin, enum mt_item_kind kind, size_t index)
{
    if (origin && origin < listing->origin_count)
        *listing->end++ = (listing->streams[origin / 64] >> origin % 64) << MT_BY_PATTERN |
                          (uint64_t)mt_origin_at(&listing->evidence->origins, origin)->object
                              << MT_BY_OBJECT |
                          (uint64_t)(kind == MT_ITEM_WATCH ? 0 : origin) << MT_BY_ORIGIN |
                          (uint64_t)kind << MT_ITEM_KIND_BIT | index;
}

size_t mt_items_limit(const struct mt_evidence *evidence)
{
    return evidence->origins.table.limit + evidence->most_watches + evidence->outcomes.rows.limit +
           evidence->page_outcomes.rows.limit + evidence->pairs.limit;
}

struct mt_items mt_items_list(const struct mt_evidence *evidence, size_t origin_count,
                              uint64_t *storage)
{
    uint64_t streams[(UINT16_MAX + 1) / 64] = {0};
    struct item_list listing = {evidence, origin_count, streams, storage};
    for (size_t i = 0; i < origin_count; i++) {
        streams[i / 64] |= (uint64_t)is_stream(evidence, i) << i % 64;
        add(&listing, i, MT_ITEM_ORIGIN, i);
    }
    for (size_t i = 0; i < evidence->watch_count; i++)
        add(&listing, owner_of(&listing, &evidence->watches[i]), MT_ITEM_WATCH, i);
    for (size_t i = 0; i < evidence->outcomes.rows.count; i++)
        add(&listing, mt_outcome_at(&evidence->outcomes, i)->outcome.origin, MT_ITEM_OUTCOME, i);
    for (size_t i = 0; i < evidence->page_outcomes.rows.count; i++)
        add(&listing, mt_outcome_at(&evidence->page_outcomes, i)->outcome.origin,
            MT_ITEM_PAGE_OUTCOME, i);
    for (size_t i = 0; i < evidence->pairs.count; i++)
        add(&listing, mt_pair_at(evidence, i)->reuse, MT_ITEM_PAIR, i);
    mt_sort(storage, (size_t)(listing.end - storage), sizeof *storage, mt_compare_integers);
    return (struct mt_items){storage, listing.end};
}

struct mt_items mt_items_take(struct mt_items *items, enum mt_item_level level)
{
    struct mt_items alike = {items->first, items->first};
    while (alike.end < items->end && *alike.end >> level == *alike.first >> level)
        alike.end++;
    items->first = alike.end;
    return alike;
}
