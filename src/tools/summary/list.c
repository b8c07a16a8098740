#include "tools/summary/list.h"

#include "tools/cli/cli.h"

#include <stdlib.h>
#include <string.h>

void *mt_take_sorted(struct mt_table *table, size_t *count,
                     int (*compare)(const void *, const void *))
{
    *count = table->count;
    void *items = mt_allocate(*count, table->row_size);
    if (*count)
        memcpy(items, table->rows, *count * table->row_size);
    qsort(items, *count, table->row_size, compare);
    mt_table_free(table);
    return items;
}
