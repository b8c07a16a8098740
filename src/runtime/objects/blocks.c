#include "runtime/objects/blocks.h"

#include "runtime/objects/arrays.h"
#include "runtime/objects/usage.h"
#include "runtime/session/module.h"
#include "runtime/session/notes.h"

/* In each set. Only the pages that are needed get touched, at 56 bytes a block. */
enum { MOST_BLOCKS = 1 << 18 };

uint8_t mt_block_starts[MT_START_COUNTERS];

static void account(const struct mt_range *block, int sign)
{
    uint8_t *counter = mt_block_start_counter(block->low);
    if (*counter != UINT8_MAX) /* a counter that has filled up no longer knows when it is 0 */
        *counter += (uint8_t)sign;
    mt_usage_change(block, sign);
}

static struct mt_ranges sets[MT_BLOCK_SETS] = {
    [MT_BLOCKS_WHOLE] = {.capacity = MOST_BLOCKS, .account = account},
    [MT_BLOCKS_SAMPLED] = {.capacity = MOST_BLOCKS, .account = account, .is_private = true},
};
static uint64_t refusals;

struct mt_range mt_block_find(enum mt_followed_set set, uintptr_t address)
{
    return mt_ranges_find(&sets[set], address);
}

bool mt_blocks_overlap(uintptr_t low, uintptr_t high)
{
    for (size_t set = 0; set < MT_BLOCK_SETS; set++) {
        struct mt_range found = mt_ranges_find(&sets[set], low);
        if (found.value || found.high < high)
            return true;
    }
    return false;
}

uint64_t mt_block_add(enum mt_followed_set set, struct mt_range block)
{
    struct mt_object *object = block.value;
    if (!object || !mt_ranges_set(&sets[set], block)) {
        refusals++;
        return 0;
    }
    object->allocations += block.weight;
    object->usage.allocated_bytes += mt_weighted(block.high - block.low, block.weight);
    object->usage.estimated |= set == MT_BLOCKS_SAMPLED;
    return mt_ranges_serial;
}

void mt_block_count_fully(uintptr_t low, uint64_t serial)
{
    struct mt_range block = mt_ranges_next(&sets[MT_BLOCKS_SAMPLED], low);
    if (!block.value || block.serial != serial)
        return;
    block.counted = block.weight;
    mt_ranges_recount(&sets[MT_BLOCKS_SAMPLED], &block);
}

void mt_blocks_remove(uintptr_t low, uintptr_t high, uint64_t newest)
{
    mt_lock(&mt_objects_lock);
    for (size_t set = 0; set < MT_BLOCK_SETS; set++)
        mt_ranges_cut(&sets[set], low, high, newest);
    mt_arrays_cut(low, high, newest);
    mt_unlock(&mt_objects_lock);
}

static void collect(struct mt_profile *profile)
{
    mt_note_add(profile, refusals,
                "Too many heap blocks were followed at once. The later ones are missing from the "
                "heap's peak, and accesses to them have no object.");
}

MT_MODULE(blocks) = {.collect = collect};
