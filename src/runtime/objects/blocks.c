#include "runtime/objects/blocks.h"

#include "runtime/objects/arrays.h"
#include "runtime/session/module.h"
#include "runtime/session/notes.h"

uint32_t mt_block_starts[MT_START_SLOTS];
_Atomic uint32_t mt_block_turnover;

static void account(const struct mt_range *block, int sign)
{
    uint32_t *slot = &mt_block_starts[block->low / MT_ONE_START % MT_START_SLOTS];
    uint32_t changed = (*slot ^ block->low % MT_ONE_START) + (uint32_t)(sign * MT_ONE_START);
    __atomic_store_n(slot, changed, __ATOMIC_RELAXED);
    mt_object_resize(block->value, sign * (int64_t)(block->high - block->low));
    mt_block_turnover += sign < 0;
}

static struct mt_range storage[MT_MOST_BLOCKS];
static struct mt_ranges blocks = {storage, MT_MOST_BLOCKS, .account = account};
static uint64_t refusals;

struct mt_range mt_block_find(uintptr_t address)
{
    return mt_ranges_find(&blocks, address);
}

void mt_block_add(uintptr_t low, size_t size, const struct mt_object *owner)
{
    mt_lock(&mt_objects_lock);
    struct mt_object *object = mt_object_intern(owner);
    bool fits = mt_ranges_set(&blocks, (struct mt_range){low, low + size, object});
    refusals += !fits;
    if (fits && object)
        object->allocations++;
    else
        mt_block_turnover++;
    mt_unlock(&mt_objects_lock);
}

void mt_block_remove(uintptr_t low, size_t size)
{
    mt_lock(&mt_objects_lock);
    mt_ranges_set(&blocks, (struct mt_range){low, low + size, NULL});
    mt_arrays_cut(low, size);
    mt_unlock(&mt_objects_lock);
}

static void collect(struct mt_profile *profile)
{
    mt_note_add(profile, refusals,
                "Too many heap blocks were alive at once; accesses to the later ones have no "
                "object. A larger MEMTRACE_OBJECT_SIZE leaves room for the large ones.");
}

MT_MODULE(blocks) = {.collect = collect};
