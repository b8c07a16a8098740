#include "model/cells.h"

#include "base/pages.h"

enum { KEPT_FOR_OVERFLOW = 256 };

/* A site's latest address, and the two steps that led to it. */
struct mt_steps {
    uint64_t address;
    int64_t steps[2];
    uint32_t run, seen;
};

static const size_t SITE_BYTES =
    MT_MOST_SITES * (sizeof(struct mt_site_cell) + sizeof(struct mt_steps) + sizeof(uint16_t));

bool mt_cells_open(struct mt_cells *cells, uint32_t most)
{
    cells->table = (struct mt_table)MT_TABLE_OF(struct mt_cell, fixed, most);
    cells->by_site = mt_pages_get(SITE_BYTES);
    if (!cells->by_site)
        return false;
    cells->steps = (struct mt_steps *)(cells->by_site + MT_MOST_SITES);
    cells->known_sites = (uint16_t *)(cells->steps + MT_MOST_SITES);
    mt_cells_clear(cells);
    return cells->table.count == 2;
}

static void forget_sites(struct mt_cells *cells)
{
    while (cells->known_count)
        cells->by_site[cells->known_sites[--cells->known_count]] = (struct mt_site_cell){0};
}

void mt_cells_clear(struct mt_cells *cells)
{
    forget_sites(cells);
    mt_table_clear(&cells->table);
    mt_table_get(&cells->table, &(struct mt_cell){.context = UINT32_MAX});
    mt_table_get(&cells->table, &(struct mt_cell){0}); /* the last resort */
    cells->overflows = 0;
}

void mt_cells_free(struct mt_cells *cells)
{
    mt_table_free(&cells->table);
    mt_pages_put(cells->by_site, SITE_BYTES);
    *cells = (struct mt_cells){0};
}

void mt_cells_set_scene(struct mt_cells *cells, const struct mt_scene *scene)
{
    const struct mt_scene *old = &cells->scene;
    bool other_sites = scene->sites != old->sites || scene->sites_edition != old->sites_edition;
    if (other_sites || scene->objects_edition != old->objects_edition ||
        scene->context != old->context)
        forget_sites(cells);
    cells->run += other_sites;
    cells->scene = *scene;
}

uint16_t mt_cells_get(struct mt_cells *cells, uint64_t place, uint32_t object, bool store)
{
    struct mt_table *table = &cells->table;
    struct mt_cell key = {place, cells->scene.context, (uint16_t)object, .store = store};
    bool has_room = table->count + KEPT_FOR_OVERFLOW < table->limit;
    const struct mt_cell *cell = has_room ? mt_table_get(table, &key) : mt_table_find(table, &key);
    if (!cell) {
        cells->overflows++;
        cell = mt_table_get(table, &(struct mt_cell){.context = key.context, .store = store});
    }
    return cell ? (uint16_t)mt_table_index(table, cell) : 1;
}

void mt_cells_look_up(struct mt_cells *cells, mt_entry entry)
{
    uint32_t number = mt_entry_site(entry);
    const struct mt_site *site = &cells->scene.sites[number];
    struct mt_span span = cells->find_object(cells->argument, mt_entry_address(entry));
    if (!cells->by_site[number].cell)
        cells->known_sites[cells->known_count++] = (uint16_t)number;
    uint16_t cell = mt_cells_get(cells, site->place, span.object, site->store);
    mt_cell_at(cells, cell)->fixed = site->fixed;
    mt_cell_at(cells, cell)->object_bytes = span.object_bytes;
    cells->by_site[number] = (struct mt_site_cell){
        .low = span.low,
        .size = span.high - span.low,
        .bytes = site->size < MT_LINE_BYTES ? (UINT64_C(1) << site->size) - 1 : UINT64_MAX,
        .cell = cell};
}

/* Boyer and Moore's majority vote. */
static void vote_for_stride(struct mt_cell *cell, int64_t step)
{
    if (!cell->stride_lead)
        cell->stride = step;
    cell->stride_lead += step == cell->stride ? 1 : UINT64_MAX;
}

void mt_cells_vote(struct mt_cells *cells, const mt_entry *entries, size_t count, bool continues)
{
    cells->run += !continues;
    for (const mt_entry *entry = entries; entry < entries + count; entry++) {
        struct mt_cell *cell = mt_cell_at(cells, mt_cells_of(cells, *entry)->cell);
        struct mt_steps *site = &cells->steps[mt_entry_site(*entry)];
        int64_t step = (int64_t)(mt_entry_address(*entry) - site->address);
        site->address = mt_entry_address(*entry);
        site->seen = site->run == cells->run ? site->seen + 1 : 0;
        site->run = cells->run;
        cell->words |= (uint8_t)(1U << *entry / 8 % 8);
        /* A step counts as regular if it was one of the last two, which allows for short rows. */
        bool regular = step == site->steps[0] || step == site->steps[1];
        if (site->seen >= 2)
            cell->votes[!step     ? MT_PATTERN_CONSTANT
                        : regular ? MT_PATTERN_STRIDED
                                  : MT_PATTERN_INDIRECT]++;
        if (site->seen >= 2 && step && regular)
            vote_for_stride(cell, step);
        if (step && step != site->steps[0]) {
            site->steps[1] = site->steps[0];
            site->steps[0] = step;
        }
    }
}

void mt_cells_evict_far(struct mt_cells *cells, struct mt_stack *stack, unsigned shift)
{
    for (struct mt_line *line = stack->lines + 1; line <= stack->lines + stack->count; line++)
        if (line->fetcher && (uint64_t)mt_stack_depth(stack, line) << shift >= MT_FAR_LINES)
            mt_cells_evict(cells, line);
}

enum mt_pattern mt_cell_pattern(const struct mt_cell *cell)
{
    const uint64_t *votes = cell->votes;
    uint64_t moving = votes[MT_PATTERN_STRIDED] + votes[MT_PATTERN_INDIRECT];
    if (!cell->place)
        return MT_PATTERNS;
    if (cell->fixed || votes[MT_PATTERN_CONSTANT] > 3 * moving)
        return MT_PATTERN_CONSTANT;
    if (!moving)
        return MT_PATTERNS;
    return 3 * votes[MT_PATTERN_STRIDED] >= 2 * moving ? MT_PATTERN_STRIDED : MT_PATTERN_INDIRECT;
}

void mt_cell_describe(const struct mt_cell *cell, struct mt_locality *locality)
{
    enum mt_pattern pattern = mt_cell_pattern(cell);
    locality->stores = cell->store ? locality->accesses : 0;
    if (pattern != MT_PATTERNS)
        locality->pattern[pattern] = locality->accesses;
    uint64_t followed = cell->followed;
    if (!followed)
        return;
    locality->fetched_lines = locality->beyond;
    for (size_t bin = MT_FAR_BIN; bin < MT_REUSE_BINS; bin++)
        locality->fetched_lines += locality->reuse[bin];
    locality->used_bytes = locality->fetched_lines * (double)cell->used_bytes / (double)followed;
}
