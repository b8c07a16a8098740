/* How often each basic block of the application ran. Translated code counts the blocks that it runs
 * during a window, and those counts, each times a weight, add up to an estimate for the whole run.
 * The report works out the loops' trips, operations and bytes from it. Signal-safe. */
#ifndef MT_ARCH_X86_64_TRACER_BLOCKS_H
#define MT_ARCH_X86_64_TRACER_BLOCKS_H

#include "base/table.h"
#include "runtime/session/loadmap.h"

/* Most blocks are counted while accesses are recorded, since a counter would slow the counting
 * code, whose speed is being measured. But recording is no fair sample of a "register loop", one
 * that makes no access, because a window's length and weight are numbers of accesses. So the
 * estimate of those loops comes from the counting code. */
enum mt_block_set {
    MT_RECORDED_BLOCKS,
    MT_COUNTED_REGISTER_LOOPS,
    MT_RECORDED_REGISTER_LOOPS, /* never weighed: each pass stands only for itself */
    MT_BLOCK_SETS
};

/* The blocks of one set. */
struct mt_block_counts {
    struct mt_table blocks; /* it outlives the translations, which are flushed from time to time */
    /* The passes through each block that have not been weighed yet. Translated code adds to them.
     * Counter 0 is for all blocks that found the table full, and counter i for row i - 1. */
    uint64_t *counters;
    bool overflowed;
};

/* `counters` has room for `most_blocks` + 1, and lies within reach of translated code. */
void mt_block_counts_open(struct mt_block_counts *counts, uint64_t *counters, uint32_t most_blocks);
void mt_block_counts_close(struct mt_block_counts *counts);

/* The counter for the `bytes` bytes of code at `place`. */
uint64_t *mt_block_counter(struct mt_block_counts *counts, mt_place place, uint64_t bytes);

/* Shares `seconds` of the run out among the blocks, by what their counters hold now. */
void mt_block_counts_time(struct mt_block_counts *counts, double seconds, unsigned group);

/* Moves the counters into the estimate, with each pass standing for `weight` of the run's. `group`
 * is the window's, below MT_REPLICATES; the differences between groups give the intervals. */
void mt_block_counts_weigh(struct mt_block_counts *counts, double weight, unsigned group);

void mt_block_counts_clear(struct mt_block_counts *counts);

/* Adds rows to the profile's block table. Any thread may call it. Passes that were never weighed,
 * which in the exact mode is all of them, stand for themselves. */
void mt_block_counts_export(const struct mt_block_counts *counts, struct mt_profile *profile);

#endif
