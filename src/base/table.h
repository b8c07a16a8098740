/* Rows of one size, in order of insertion, found by a key at their start. Signal-safe.
 *
 * One thread at a time may change a table. The rows of a table with a limit never move, so any
 * thread may read rows 0 to count - 1 meanwhile. Without a limit, an insertion may move them. */
#ifndef MT_BASE_TABLE_H
#define MT_BASE_TABLE_H

#include "base/compiler.h"

struct mt_table {
    uint32_t row_size, key_size; /* multiples of 8; a key must have no padding */
    uint32_t limit;              /* the most rows, or 0 */
    _Atomic uint32_t count;
    uint32_t capacity, slot_count;
    uint8_t *rows;
    uint32_t *slots; /* open addressing: row index + 1 */
};

/* The initialiser of a table of `type`, whose key is all that precedes `first_value`. */
#define MT_TABLE_OF(type, first_value, most)                                                       \
    {                                                                                              \
        .row_size = sizeof(type), .key_size = offsetof(type, first_value), .limit = (most)         \
    }

/* The row with this key, or NULL. */
void *mt_table_find(const struct mt_table *table, const void *key);

/* The row with this key, added with zeroed values if new. NULL at the limit or without memory. */
void *mt_table_get(struct mt_table *table, const void *key);

static inline void *mt_table_at(const struct mt_table *table, size_t index)
{
    return table->rows + index * table->row_size;
}

static inline uint32_t mt_table_index(const struct mt_table *table, const void *row)
{
    return (uint32_t)((size_t)((const uint8_t *)row - table->rows) / table->row_size);
}

/* Removes every row. Their memory stays mapped, so a concurrent reader cannot fault. */
void mt_table_clear(struct mt_table *table);

/* Releases the memory. The table is then empty and can be used again. */
void mt_table_free(struct mt_table *table);

#endif
