/* Sorted arrays, made from the tables in which their items were summed. */
#ifndef MT_TOOLS_SUMMARY_LIST_H
#define MT_TOOLS_SUMMARY_LIST_H

#include "base/table.h"

#define MT_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count;                                                                              \
    }

/* Moves the rows of `table` into `list`, in the order of `compare`. Free list.items afterwards. */
#define MT_LIST_FROM(list, table, compare)                                                         \
    ((list).items = mt_take_sorted(table, &(list).count, compare))

void *mt_take_sorted(struct mt_table *table, size_t *count,
                     int (*compare)(const void *, const void *));

#endif
