/* Heapsort. */
#include "base/sort.h"

#include <string.h>

static MT_ALWAYS_INLINE void swap_part(uint8_t *a, uint8_t *b, size_t size)
{
    uint64_t held;
    memcpy(&held, a, size);
    memcpy(a, b, size);
    memcpy(b, &held, size);
}

static void swap(uint8_t *a, uint8_t *b, size_t size)
{
    size_t i = 0;
    for (; i + sizeof(uint64_t) <= size; i += sizeof(uint64_t))
        swap_part(a + i, b + i, sizeof(uint64_t));
    for (; i < size; i++)
        swap_part(a + i, b + i, 1);
}

static void sink(uint8_t *heap, size_t at, size_t count, size_t size,
                 int (*compare)(const void *, const void *))
{
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        if (child + 1 < count && compare(heap + child * size, heap + (child + 1) * size) < 0)
            child++;
        if (compare(heap + at * size, heap + child * size) >= 0)
            return;
        swap(heap + at * size, heap + child * size, size);
    }
}

void mt_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    uint8_t *heap = items;
    for (size_t at = count / 2; at-- > 0;)
        sink(heap, at, count, size, compare);
    while (count > 1) {
        swap(heap, heap + --count * size, size);
        sink(heap, 0, count, size, compare);
    }
}

int mt_compare_integers(const void *left, const void *right)
{
    return MT_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

size_t mt_count_up_to(uint64_t key, const void *items, size_t count, size_t size)
{
    size_t low = 0, high = count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (*(const uint64_t *)((const char *)items + middle * size) <= key)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}
