/* The outermost ranges are what wide gaps leave. A range is cut into 16 slices; neighbours that are
 * both hot or both warm join, and each such run that holds a tenth of the range's accesses is cut
 * in turn. */
#include "tools/analyze/zoom.h"

#include "base/sort.h"
#include "model/entry.h"
#include "tools/cli/cli.h"

#include <stdlib.h>

enum { MOST_BLOCKS = 1 << 18, SLICES = 16, DEEPEST = 8, WIDE_GAP = 64 << 20 };

#define HOT_SLICE_SHARE (2.0 / SLICES)
#define WARM_SLICE_SHARE (0.5 / SLICES)
#define LEAST_SHARE_OF_PARENT 0.1
#define LEAST_SHARE_OF_ALL 0.01

struct block {
    uint64_t number, accesses;
};

/* Consecutive touched blocks. */
struct run {
    const struct block *first, *end;
    double accesses;
};

struct zoom {
    unsigned shift;
    uint64_t narrowest;
    double least_accesses;
    struct mt_hot_range *ranges;
    size_t count;
};

void mt_heat_init(struct mt_heat *heat)
{
    *heat = (struct mt_heat){MT_TABLE_OF(struct block, accesses, 0), MT_LINE_BITS};
}

static void add_to_block(struct mt_table *blocks, uint64_t number, uint64_t accesses)
{
    ((struct block *)mt_checked(mt_table_get(blocks, &number)))->accesses += accesses;
}

static void coarsen(struct mt_heat *heat)
{
    struct mt_heat finer = *heat;
    mt_heat_init(heat);
    heat->shift = finer.shift + 1;
    for (size_t i = 0; i < finer.blocks.count; i++) {
        const struct block *block = mt_table_at(&finer.blocks, i);
        add_to_block(&heat->blocks, block->number / 2, block->accesses);
    }
    mt_table_free(&finer.blocks);
}

void mt_heat_add(struct mt_heat *heat, uint64_t address)
{
    while (heat->blocks.count == MOST_BLOCKS)
        coarsen(heat);
    add_to_block(&heat->blocks, address >> heat->shift, 1);
}

static void extend(struct run *run)
{
    run->accesses += (double)run->end++->accesses;
}

static void descend(struct zoom *zoom, struct run run, unsigned depth);

static uint64_t blocks_spanned(struct run run)
{
    return run.end[-1].number - run.first->number + 1;
}

/* A part that is nearly all of its parent, in both accesses and width, says nothing new. */
static void offer(struct zoom *zoom, struct run part, struct run parent, unsigned depth)
{
    double share = part.accesses / parent.accesses;
    if (share >= LEAST_SHARE_OF_PARENT &&
        (share < 1 - LEAST_SHARE_OF_PARENT || blocks_spanned(part) <= blocks_spanned(parent) / 2))
        descend(zoom, part, depth);
}

static void descend(struct zoom *zoom, struct run run, unsigned depth)
{
    if (run.accesses < zoom->least_accesses)
        return;
    uint64_t blocks = blocks_spanned(run);
    uint64_t first = run.first->number << zoom->shift, last = first + (blocks << zoom->shift) - 1;
    zoom->ranges = mt_reallocate(zoom->ranges, zoom->count + 1, sizeof *zoom->ranges);
    zoom->ranges[zoom->count++] = (struct mt_hot_range){first, last, depth};
    if (last - first < zoom->narrowest || depth == DEEPEST)
        return;

    uint64_t width = (blocks + SLICES - 1) / SLICES;
    struct run joined = {run.first, run.first, 0};
    int joined_heat = 0;
    for (uint64_t i = 1; i <= SLICES + 1; i++) {
        struct run slice = {joined.end, joined.end, 0};
        while (slice.end < run.end && slice.end->number < run.first->number + i * width)
            extend(&slice);
        double share = slice.accesses / run.accesses;
        int heat = (share >= WARM_SLICE_SHARE) + (share >= HOT_SLICE_SHARE);
        if (heat != joined_heat && joined_heat)
            offer(zoom, joined, run, depth + 1);
        joined = heat != joined_heat
                     ? slice
                     : (struct run){joined.first, slice.end, joined.accesses + slice.accesses};
        joined_heat = heat;
    }
}

struct mt_hot_range *mt_zoom(struct mt_heat *heat, uint64_t narrowest, size_t *count)
{
    struct zoom zoom = {.shift = heat->shift, .narrowest = narrowest};
    struct block *blocks = (struct block *)heat->blocks.rows;
    size_t block_count = heat->blocks.count;
    uint64_t gap = MT_MAX((uint64_t)WIDE_GAP >> heat->shift, 1);
    mt_sort(blocks, block_count, sizeof *blocks, mt_compare_integers);
    for (size_t i = 0; i < block_count; i++)
        zoom.least_accesses += LEAST_SHARE_OF_ALL * (double)blocks[i].accesses;
    for (size_t i = 0; i < block_count;) {
        struct run run = {blocks + i, blocks + i, 0};
        do
            extend(&run);
        while (++i < block_count && blocks[i].number - blocks[i - 1].number <= gap);
        descend(&zoom, run, 0);
    }
    mt_table_free(&heat->blocks);
    *count = zoom.count;
    return zoom.ranges;
}
