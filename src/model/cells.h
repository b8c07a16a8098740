/* A cell is the accesses of one instruction to one object in one context: the unit for which
 * locality is measured. Signal-safe. One thread changes the cells, and any may read them. */
#ifndef MT_MODEL_CELLS_H
#define MT_MODEL_CELLS_H

#include "base/table.h"
#include "model/stack.h"
#include "profile/locality.h"

enum { MT_FAR_LINES = 1 << (MT_FAR_BIN - 1) };

struct mt_cell {
    uint64_t place; /* 0, like `object`, where the table was full */
    uint32_t context;
    uint16_t object, store;

    bool fixed;
    uint8_t words; /* a bit for each 8-byte word of a line that it was seen to use */
    uint64_t object_bytes;
    uint64_t votes[MT_PATTERNS];
    int64_t stride; /* the majority's, if there is one */
    uint64_t stride_lead;
    uint64_t followed, used_bytes; /* lines that it fetched and that were seen to leave the cache */
};

/* The addresses from low up to high belong to `object`. */
struct mt_span {
    uint64_t low, high;
    uint32_t object;
    uint64_t object_bytes; /* of all its blocks, or 0 if that is not known */
};

/* The cell of a site's accesses from `low` on for `size` bytes. */
struct mt_site_cell {
    uint64_t low, size;
    uint64_t bytes; /* the mask of an access at a line's start */
    uint16_t cell;
};

/* What the entries of a batch refer to. Each number changes when its part of that does. */
struct mt_scene {
    const struct mt_site *sites;
    unsigned sites_edition, objects_edition;
    uint32_t context;
};

struct mt_cells {
    struct mt_table table; /* cell 0 is none */
    struct mt_span (*find_object)(void *argument, uint64_t address);
    void *argument;
    struct mt_scene scene;
    struct mt_site_cell *by_site;
    struct mt_steps *steps; /* by site */
    uint16_t *known_sites;
    uint32_t known_count, run;
    uint64_t overflows;
};

/* What an analysis gives. A pair is far reuses of lines that `use` touched last. */
struct mt_findings {
    void (*cell)(void *self, const struct mt_cell *cell, const struct mt_locality *locality);
    void (*pair)(void *self, const struct mt_cell *use, uint64_t reuse_place, double reuses,
                 double log2_distance);
    void *self;
};

/* `most` is below 65536. Set find_object first. False without memory. */
bool mt_cells_open(struct mt_cells *cells, uint32_t most);
void mt_cells_clear(struct mt_cells *cells);
void mt_cells_free(struct mt_cells *cells);

void mt_cells_set_scene(struct mt_cells *cells, const struct mt_scene *scene);

/* The cell's number, never 0. */
uint16_t mt_cells_get(struct mt_cells *cells, uint64_t place, uint32_t object, bool store);

/* The slow part of mt_cells_of. */
void mt_cells_look_up(struct mt_cells *cells, mt_entry entry);

static MT_ALWAYS_INLINE const struct mt_site_cell *mt_cells_of(struct mt_cells *cells,
                                                               mt_entry entry)
{
    const struct mt_site_cell *known = &cells->by_site[mt_entry_site(entry)];
    if (MT_UNLIKELY(mt_entry_address(entry) - known->low >= known->size))
        mt_cells_look_up(cells, entry);
    return known;
}

static inline struct mt_cell *mt_cell_at(const struct mt_cells *cells, size_t number)
{
    return (struct mt_cell *)cells->table.rows + number;
}

/* Classes consecutive accesses by their steps. Set `continues` if they follow the last ones given.
 */
void mt_cells_vote(struct mt_cells *cells, const mt_entry *entries, size_t count, bool continues);

/* The line leaves a 32 KiB cache: credits the bytes that were used to the cell that fetched it. */
static MT_ALWAYS_INLINE void mt_cells_evict(struct mt_cells *cells, struct mt_line *line)
{
    struct mt_cell *fetcher = mt_cell_at(cells, line->fetcher);
    fetcher->followed++;
    fetcher->used_bytes += (uint64_t)__builtin_popcountll(line->used);
    line->fetcher = 0;
}

/* Does so for all that have left by now, in a stack that holds one line in 2^shift. */
void mt_cells_evict_far(struct mt_cells *cells, struct mt_stack *stack, unsigned shift);

/* MT_PATTERNS if it was not seen often enough. */
enum mt_pattern mt_cell_pattern(const struct mt_cell *cell);

/* Fills in what follows from the cell and from the locality's accesses and distances. */
void mt_cell_describe(const struct mt_cell *cell, struct mt_locality *locality);

#endif
