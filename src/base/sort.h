/* Sorting that allocates nothing, unlike qsort. Signal-safe, and not stable. */
#ifndef MT_BASE_SORT_H
#define MT_BASE_SORT_H

#include "base/compiler.h"

void mt_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* For arrays of uint64_t. */
int mt_compare_integers(const void *left, const void *right);

/* How many items are at or below `key`. Each starts with a uint64_t, by which they are sorted. */
size_t mt_count_up_to(uint64_t key, const void *items, size_t count, size_t size);

/* -1, 0 or 1, for comparison functions. */
#define MT_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#endif
