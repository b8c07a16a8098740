#include "base/table.h"

#include "base/pages.h"
#include "base/random.h"

#include <stdatomic.h>
#include <string.h>

enum { FIRST_SLOTS = 1024, FIRST_BYTES = 16384, MOST_ROWS = 1 << 30 };

static uint64_t word_at(const void *key, size_t offset)
{
    uint64_t word;
    memcpy(&word, (const uint8_t *)key + offset, sizeof word);
    return word;
}

static bool same_key(const struct mt_table *table, const void *a, const void *b)
{
    for (size_t at = 0; at < table->key_size; at += 8)
        if (word_at(a, at) != word_at(b, at))
            return false;
    return true;
}

/* The slot that holds `key`, or the empty one where it belongs. */
static uint32_t *slot_for(const struct mt_table *table, const void *key)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < table->key_size; at += 8)
        hash = mt_hash(hash + word_at(key, at) + MT_GOLDEN_RATIO_64);
    for (;; hash++) {
        uint32_t *slot = &table->slots[hash & (table->slot_count - 1)];
        if (!*slot || same_key(table, mt_table_at(table, *slot - 1), key))
            return slot;
    }
}

static bool grow_slots(struct mt_table *table)
{
    uint32_t slot_count = table->slot_count ? 2 * table->slot_count : FIRST_SLOTS;
    uint32_t *slots = mt_pages_get(slot_count * sizeof *slots);
    if (!slots)
        return false;
    mt_pages_put(table->slots, table->slot_count * sizeof *slots);
    table->slots = slots;
    table->slot_count = slot_count;
    for (uint32_t i = 0; i < table->count; i++)
        *slot_for(table, mt_table_at(table, i)) = i + 1;
    return true;
}

static bool grow_rows(struct mt_table *table)
{
    size_t size = table->row_size;
    size_t capacity = table->limit ? table->limit : 2 * table->capacity + FIRST_BYTES / size + 1;
    if (capacity <= table->capacity || capacity > MOST_ROWS)
        return false;
    uint8_t *rows = mt_pages_resize(table->rows, table->capacity * size, capacity * size);
    if (!rows)
        return false;
    table->rows = rows;
    table->capacity = (uint32_t)capacity;
    return true;
}

void *mt_table_find(const struct mt_table *table, const void *key)
{
    uint32_t found = table->slots ? *slot_for(table, key) : 0;
    return found ? mt_table_at(table, found - 1) : NULL;
}

void *mt_table_get(struct mt_table *table, const void *key)
{
    uint8_t *row = mt_table_find(table, key);
    if (row)
        return row;
    uint32_t count = table->count;
    if ((count == table->capacity && !grow_rows(table)) ||
        (2 * count >= table->slot_count && !grow_slots(table)))
        return NULL;
    row = mt_table_at(table, count);
    memcpy(row, key, table->key_size);
    memset(row + table->key_size, 0, table->row_size - table->key_size);
    *slot_for(table, row) = count + 1;
    atomic_store_explicit(&table->count, count + 1, memory_order_release);
    return row;
}

void mt_table_clear(struct mt_table *table)
{
    if (table->count)
        memset(table->slots, 0, table->slot_count * sizeof *table->slots);
    table->count = 0;
}

void mt_table_free(struct mt_table *table)
{
    mt_pages_put(table->rows, (size_t)table->capacity * table->row_size);
    mt_pages_put(table->slots, table->slot_count * sizeof *table->slots);
    table->rows = NULL;
    table->slots = NULL;
    table->count = table->capacity = table->slot_count = 0;
}
