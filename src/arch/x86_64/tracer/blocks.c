#include "arch/x86_64/tracer/blocks.h"

#include "runtime/session/notes.h"

#include <string.h>

struct counted_block {
    mt_place place;
    uint64_t bytes;
    double passes[MT_REPLICATES], seconds[MT_REPLICATES];
};

void mt_block_counts_open(struct mt_block_counts *counts, uint64_t *counters, uint32_t most_blocks)
{
    *counts = (struct mt_block_counts){
        .blocks = MT_TABLE_OF(struct counted_block, passes, most_blocks), .counters = counters};
}

void mt_block_counts_close(struct mt_block_counts *counts)
{
    mt_table_free(&counts->blocks);
}

uint64_t *mt_block_counter(struct mt_block_counts *counts, mt_place place, uint64_t bytes)
{
    const void *row =
        mt_table_get(&counts->blocks, &(struct counted_block){.place = place, .bytes = bytes});
    counts->overflowed |= !row;
    return &counts->counters[row ? mt_table_index(&counts->blocks, row) + 1 : 0];
}

void mt_block_counts_time(struct mt_block_counts *counts, double seconds, unsigned group)
{
    /* A block's share is taken from its bytes of code, which are known without decoding it. */
    const uint64_t *counters = counts->counters + 1;
    struct counted_block *blocks = (struct counted_block *)counts->blocks.rows;
    size_t count = counts->blocks.count, first = count, end = 0;
    double bytes = 0;
    for (size_t i = 0; i < count; i++)
        if (MT_UNLIKELY(counters[i])) {
            bytes += (double)(counters[i] * blocks[i].bytes);
            first = MT_MIN(first, i);
            end = i + 1;
        }
    for (size_t i = first; i < end; i++)
        if (counters[i])
            blocks[i].seconds[group % MT_REPLICATES] +=
                seconds * (double)(counters[i] * blocks[i].bytes) / bytes;
}

void mt_block_counts_weigh(struct mt_block_counts *counts, double weight, unsigned group)
{
    uint64_t *counters = counts->counters + 1;
    for (size_t i = 0, count = counts->blocks.count; i < count; i++) {
        if (MT_LIKELY(!counters[i]))
            continue;
        struct counted_block *block = mt_table_at(&counts->blocks, i);
        block->passes[group % MT_REPLICATES] += weight * (double)counters[i];
        counters[i] = 0;
    }
}

void mt_block_counts_clear(struct mt_block_counts *counts)
{
    /* The rows stay, because translated code holds the addresses of their counters. */
    for (size_t i = 0; i < counts->blocks.count; i++) {
        struct counted_block *block = mt_table_at(&counts->blocks, i);
        memset(block->passes, 0, sizeof block->passes);
        memset(block->seconds, 0, sizeof block->seconds);
        counts->counters[i + 1] = 0;
    }
}

void mt_block_counts_export(const struct mt_block_counts *counts, struct mt_profile *profile)
{
    for (size_t i = 0, count = counts->blocks.count; i < count; i++) {
        const struct counted_block *block = mt_table_at(&counts->blocks, i);
        struct mt_block_row row = {.offset = mt_place_offset(block->place), .bytes = block->bytes};
        double unweighed = (double)counts->counters[i + 1], total = 0;
        for (size_t group = 0; group < MT_REPLICATES; group++)
            total += row.passes[group] = block->passes[group] + unweighed / MT_REPLICATES;
        if (total > 0) {
            memcpy(row.seconds, block->seconds, sizeof row.seconds);
            row.module = mt_place_export(profile, block->place);
            mt_profile_add(profile, MT_TABLE_block, &row);
        }
    }
    mt_note_add(profile, counts->overflowed,
                "a thread's table of basic blocks was full, so the loops that it met later have "
                "too few operations and bytes, or none");
}
