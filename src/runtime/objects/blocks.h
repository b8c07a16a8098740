/* The heap blocks, mappings and stacks that are being followed. A block's value is its mt_object.
 * Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_BLOCKS_H
#define MT_RUNTIME_OBJECTS_BLOCKS_H

#include "runtime/objects/ranges.h"
#include "runtime/objects/registry.h"

/* Blocks that stand for others are kept apart. They are scattered among those others, and would cut
 * the heap into many short spans, each of which the sampler would have to look up. */
enum mt_followed_set { MT_BLOCKS_WHOLE, MT_BLOCKS_SAMPLED, MT_BLOCK_SETS };

/* Allocators align blocks to 16 bytes. With this many counters, a free that is not of a followed
 * block finds its counter at 0 in 97% of cases while 30,000 blocks are followed. */
enum { MT_START_ALIGNMENT = 16, MT_START_COUNTERS = 1 << 20 };

/* How many followed blocks start at the addresses that share each counter. */
extern uint8_t mt_block_starts[MT_START_COUNTERS] __attribute__((visibility("hidden")));

static MT_ALWAYS_INLINE uint8_t *mt_block_start_counter(uintptr_t address)
{
    return &mt_block_starts[address / MT_START_ALIGNMENT % MT_START_COUNTERS];
}

/* False if no block starts at `address`. Every free pays for this, so it is one load. */
static MT_ALWAYS_INLINE bool mt_block_may_start(uintptr_t address)
{
    return *mt_block_start_counter(address) != 0;
}

/* The block or the gap around `address`. Call it without the lock. */
struct mt_range mt_block_find(enum mt_followed_set set, uintptr_t address);

/* Whether any block has an address from low up to high. Call it without the lock. */
bool mt_blocks_overlap(uintptr_t low, uintptr_t high);

/* Follows a block, in place of any of that set that overlap it, and returns its serial. What cannot
 * be kept gives 0, and is counted in a note. Call it with mt_objects_lock. */
uint64_t mt_block_add(enum mt_followed_set set, struct mt_range block);

/* From now on, all the blocks that a sampled one stands for count as alive. Does nothing if it has
 * been freed. Call it with mt_objects_lock. */
void mt_block_count_fully(uintptr_t low, uint64_t serial);

/* Takes the addresses from low up to high out of the blocks and named arrays whose serial is
 * `newest` or lower. Call it without the lock. */
void mt_blocks_remove(uintptr_t low, uintptr_t high, uint64_t newest);

#endif
