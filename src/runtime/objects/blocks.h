/* The heap blocks, mappings and stacks that are being followed. Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_BLOCKS_H
#define MT_RUNTIME_OBJECTS_BLOCKS_H

#include "runtime/objects/ranges.h"
#include "runtime/objects/registry.h"

enum { MT_MOST_BLOCKS = 32768, MT_START_SLOTS = 65536, MT_ONE_START = 0x1000 };

/* By page, modulo the size: MT_ONE_START for each block that starts there, and below it the
 * exclusive or of where in the page they start. */
extern uint32_t mt_block_starts[MT_START_SLOTS];

/* False if no block starts at `address`. It is what `free` costs, so it is one load. */
static MT_ALWAYS_INLINE bool mt_block_may_start(uintptr_t address)
{
    uint32_t slot = __atomic_load_n(&mt_block_starts[address / MT_ONE_START % MT_START_SLOTS],
                                    __ATOMIC_RELAXED);
    return slot >= 2 * MT_ONE_START || slot == MT_ONE_START + address % MT_ONE_START;
}

/* Changes whenever a block goes away or cannot be kept. */
extern _Atomic uint32_t mt_block_turnover;

/* The block or the gap around `address`. A block's value is its mt_object. */
struct mt_range mt_block_find(uintptr_t address);

/* Gives the bytes to the object that `owner` describes. What cannot be kept is counted in a note.
 */
void mt_block_add(uintptr_t low, size_t size, const struct mt_object *owner);

/* The bytes no longer belong to any block or named array. */
void mt_block_remove(uintptr_t low, size_t size);

#endif
