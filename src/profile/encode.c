#include "profile/codec.h"

#include "base/random.h"

#include <endian.h>
#include <math.h>
#include <string.h>

static void put_number(struct mt_buffer *out, uint64_t value)
{
    uint8_t bytes[10];
    size_t count = 0;
    for (; value >= 128; value >>= 7)
        bytes[count++] = (uint8_t)(value | 128);
    bytes[count++] = (uint8_t)value;
    mt_buffer_append(out, bytes, count);
}

static void put_string(struct mt_buffer *out, const char *string)
{
    mt_buffer_append(out, string, strlen(string) + 1);
}

/* A reader refuses a file with a real that is not finite. One such figure must not cost the user
 * the whole profile, so it is written as zero, which in every column means that nothing was seen.
 */
static uint64_t bits_of(const struct mt_column *column, union mt_value value)
{
    return mt_column_is_real(column->kind) && !isfinite(value.real) ? 0 : value.integer;
}

/* A real has its bytes reversed, which makes round numbers short. A zero is followed by the number
 * of further zeros in its column. */
static void put_values(struct mt_buffer *out, const struct mt_column *column,
                       const union mt_value *values)
{
    for (size_t i = 0; i < column->count; i++) {
        uint64_t bits = bits_of(column, values[i]);
        put_number(out, mt_column_is_real(column->kind) ? __builtin_bswap64(bits) : bits);
        if (bits == 0 && column->count > 1) {
            size_t first = i;
            while (i + 1 < column->count && values[i + 1].integer == 0)
                i++;
            put_number(out, i - first);
        }
    }
}

static void put_table(struct mt_buffer *out, const struct mt_schema *schema,
                      const struct mt_table *table)
{
    put_string(out, schema->name);
    put_number(out, schema->column_count);
    for (size_t c = 0; c < schema->column_count; c++) {
        put_string(out, schema->columns[c].name);
        put_number(out, schema->columns[c].kind);
        put_number(out, schema->columns[c].count);
    }
    put_number(out, table->count);
    for (size_t r = 0; r < table->count; r++) {
        const union mt_value *values = mt_table_at(table, r);
        for (size_t c = 0; c < schema->column_count; values += schema->columns[c++].count)
            put_values(out, &schema->columns[c], values);
    }
}

void mt_profile_encode(const struct mt_profile *profile, struct mt_buffer *out)
{
    size_t start = out->size;
    mt_buffer_extend(out, MT_FILE_HEADER_SIZE);
    put_number(out, profile->failed);
    put_number(out, mt_texts_count(&profile->texts));
    for (mt_text text = 1; text <= mt_texts_count(&profile->texts); text++)
        put_string(out, mt_profile_string(profile, text));
    for (size_t t = 0; t < MT_TABLE_COUNT; t++)
        if (profile->tables[t].count)
            put_table(out, &mt_schemas[t], &profile->tables[t]);
    if (out->failed)
        return;

    uint8_t *header = out->bytes + start;
    size_t size = out->size - start - MT_FILE_HEADER_SIZE;
    uint32_t version = htole32(MT_FILE_VERSION);
    uint64_t body[] = {htole64(size), htole64(mt_hash_bytes(header + MT_FILE_HEADER_SIZE, size))};
    memcpy(header, MT_FILE_MAGIC, MT_FILE_MAGIC_SIZE);
    memcpy(header + MT_FILE_MAGIC_SIZE, &version, sizeof version);
    memcpy(header + MT_FILE_MAGIC_SIZE + sizeof version, body, sizeof body);
}
