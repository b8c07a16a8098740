/* A named array takes precedence over the block that it lies in, and a block over a variable. */
#include "runtime/objects/label.h"

#include "runtime/objects/blocks.h"
#include "runtime/objects/statics.h"

static struct mt_range within(struct mt_range range, struct mt_range gap)
{
    range.low = MT_MAX(range.low, gap.low);
    range.high = MT_MIN(range.high, gap.high);
    return range;
}

struct mt_label mt_label_find(uintptr_t address, struct mt_object_span *span)
{
    struct mt_range found = mt_array_find(address);
    const struct mt_array *array = found.value;
    if (array)
        found.value = array->object;
    if (!found.value)
        found = within(mt_block_find(MT_BLOCKS_WHOLE, address), found);
    if (!found.value)
        found = within(mt_static_find(address), found);
    struct mt_object *object = found.value;
    uint32_t number = mt_object_number(object);
    if (span)
        *span = (struct mt_object_span){found.low, found.high, number,
                                        number ? object->held.most_bytes : 0};
    return (struct mt_label){array, number};
}
