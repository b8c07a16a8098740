#include "model/estimate/items.h"

#include "base/sort.h"

enum { LOOP_BYTES = 512 }; /* instructions this close are taken to be of one loop */

struct listing {
    const struct mt_evidence *evidence;
    size_t cell_count;
    uint64_t *streams; /* a bit for each cell, so that its items agree even if it is changing */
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
        watch->reused ? watch->reuse_place : mt_cell_at(&evidence->cells, watch->cell)->place;
    return gap(own, place) < LOOP_BYTES;
}

/* The cell on the watch's object that is nearest to the reuse, or else that of the use. */
static size_t owner_of(const struct listing *listing, const struct mt_watch *watch)
{
    const struct mt_cell *cells = mt_cell_at(&listing->evidence->cells, 0);
    size_t owner = watch->cell;
    uint64_t nearest = LOOP_BYTES;
    for (size_t i = 1; watch->reused && i < listing->cell_count; i++)
        if (cells[i].object == cells[watch->cell].object &&
            gap(cells[i].place, watch->reuse_place) < nearest) {
            nearest = gap(cells[i].place, watch->reuse_place);
            owner = i;
        }
    return owner;
}

/* A strided cell that has shown next to no reuse in the octaves just past the near one. */
static bool is_stream(const struct mt_evidence *evidence, size_t cell)
{
    const struct mt_cell_totals *totals = &evidence->totals[cell];
    return mt_cell_pattern(mt_cell_at(&evidence->cells, cell)) == MT_PATTERN_STRIDED &&
           20 * totals->early_reuses <= totals->early_tries;
}

static void add(struct listing *listing, size_t cell, enum mt_item_kind kind, size_t index)
{
    if (cell && cell < listing->cell_count)
        *listing->end++ = (listing->streams[cell / 64] >> cell % 64) << MT_BY_PATTERN |
                          (uint64_t)mt_cell_at(&listing->evidence->cells, cell)->object
                              << MT_BY_OBJECT |
                          (uint64_t)(kind == MT_ITEM_WATCH ? 0 : cell) << MT_BY_CELL |
                          (uint64_t)kind << MT_ITEM_KIND_BIT | index;
}

size_t mt_items_limit(const struct mt_evidence *evidence)
{
    return evidence->cells.table.limit + evidence->most_watches + evidence->outcomes.limit +
           evidence->pairs.limit;
}

struct mt_items mt_items_list(const struct mt_evidence *evidence, size_t cell_count,
                              uint64_t *storage)
{
    uint64_t streams[(UINT16_MAX + 1) / 64] = {0};
    struct listing listing = {evidence, cell_count, streams, storage};
    for (size_t i = 0; i < cell_count; i++) {
        streams[i / 64] |= (uint64_t)is_stream(evidence, i) << i % 64;
        add(&listing, i, MT_ITEM_CELL, i);
    }
    for (size_t i = 0; i < evidence->watch_count; i++)
        add(&listing, owner_of(&listing, &evidence->watches[i]), MT_ITEM_WATCH, i);
    for (size_t i = 0; i < evidence->outcomes.count; i++)
        add(&listing, mt_outcome_at(evidence, i)->outcome.cell, MT_ITEM_OUTCOME, i);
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
