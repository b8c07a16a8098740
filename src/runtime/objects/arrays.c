#include "runtime/objects/arrays.h"

#include "base/format.h"

#include <string.h>

static void account(const struct mt_range *range, int sign)
{
    const struct mt_array *array = range->value;
    mt_object_resize(array->object, sign * (int64_t)(range->high - range->low));
}

static struct mt_table records = MT_TABLE_OF(struct mt_array, object, MT_MOST_ARRAYS);
static struct mt_ranges arrays = {.capacity = MT_MOST_ARRAYS, .account = account};

bool mt_array_add(const char *name, const struct mt_shape *shape)
{
    struct mt_array wanted = {.shape = *shape};
    mt_format(wanted.name, sizeof wanted.name, "%s", name);
    mt_lock(&mt_objects_lock);
    struct mt_array *array = mt_table_get(&records, &wanted);
    if (array && !array->object)
        array->object =
            mt_object_intern(&(struct mt_object){.kind = MT_OBJECT_NAMED, .name = array->name});
    struct mt_range range = {
        .low = shape->base, .high = shape->base + mt_shape_bytes(shape), .value = array};
    bool added = array && array->object && mt_ranges_set(&arrays, range);
    if (added)
        array->object->allocations += MT_WEIGHT_ONE;
    mt_unlock(&mt_objects_lock);
    return added;
}

void mt_array_remove(const char *name)
{
    mt_lock(&mt_objects_lock);
    for (struct mt_range range = {0}; (range = mt_ranges_next(&arrays, range.high)).value;) {
        const struct mt_array *array = range.value;
        if (strncmp(array->name, name, sizeof array->name - 1) == 0)
            mt_arrays_cut(range.low, range.high, UINT64_MAX);
    }
    mt_unlock(&mt_objects_lock);
}

struct mt_range mt_array_find(uintptr_t address)
{
    return mt_ranges_find(&arrays, address);
}

void mt_arrays_cut(uintptr_t low, uintptr_t high, uint64_t newest)
{
    mt_ranges_cut(&arrays, low, high, newest);
}
