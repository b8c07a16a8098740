#include "runtime/objects/ranges.h"

#include "runtime/objects/objects.h"

#include <string.h>

enum { UNLOCKED_TRIES = 8 };

struct mt_lock mt_objects_lock;
_Atomic unsigned mt_objects_generation;

/* The index of the first of `count` ranges that ends after `address`, or `count`. */
static size_t first_after(const struct mt_range *items, size_t count, uintptr_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (items[middle].high <= address)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static struct mt_range look_up(const struct mt_ranges *ranges, uintptr_t address)
{
    const struct mt_range *items = ranges->items;
    size_t count = __atomic_load_n(&ranges->count, __ATOMIC_RELAXED);
    size_t at = first_after(items, count, address);
    if (at < count && items[at].low <= address)
        return items[at];
    return (struct mt_range){at ? items[at - 1].high : 0, at < count ? items[at].low : UINTPTR_MAX,
                             NULL};
}

struct mt_range mt_ranges_find(const struct mt_ranges *ranges, uintptr_t address)
{
    for (int i = 0; i < UNLOCKED_TRIES; i++) {
        unsigned edition = ranges->edition;
        struct mt_range found = look_up(ranges, address);
        atomic_thread_fence(memory_order_acquire);
        if (edition % 2 == 0 && edition == ranges->edition)
            return found;
    }
    mt_lock(&mt_objects_lock);
    struct mt_range found = look_up(ranges, address);
    mt_unlock(&mt_objects_lock);
    return found;
}

/* Puts `count` pieces where the ranges from `first` up to `end` are. */
static void replace(struct mt_ranges *ranges, size_t first, size_t end,
                    const struct mt_range *pieces, size_t count)
{
    struct mt_range *items = ranges->items;
    for (size_t i = first; ranges->account && i < end; i++)
        ranges->account(&items[i], -1);
    for (size_t i = 0; ranges->account && i < count; i++)
        ranges->account(&pieces[i], 1);
    ranges->edition |= 1;
    memmove(items + first + count, items + end, (ranges->count - end) * sizeof *items);
    memcpy(items + first, pieces, count * sizeof *items);
    ranges->count = ranges->count - (end - first) + count;
    ranges->edition++;
    mt_objects_generation++;
}

bool mt_ranges_set(struct mt_ranges *ranges, struct mt_range range)
{
    if (range.low >= range.high)
        return true;
    const struct mt_range *items = ranges->items;
    size_t first = first_after(items, ranges->count, range.low), end = first;
    while (end < ranges->count && items[end].low < range.high)
        end++;

    struct mt_range pieces[3];
    size_t count = 0, room = ranges->capacity - ranges->count + (end - first);
    if (first < end && items[first].low < range.low)
        pieces[count++] = (struct mt_range){items[first].low, range.low, items[first].value};
    bool fits = !range.value || count < room;
    if (range.value && fits)
        pieces[count++] = range;
    if (first < end && items[end - 1].high > range.high && count < room)
        pieces[count++] = (struct mt_range){range.high, items[end - 1].high, items[end - 1].value};
    if (first < end || count)
        replace(ranges, first, end, pieces, count);
    return fits;
}
