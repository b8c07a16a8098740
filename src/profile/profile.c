#include "profile/profile.h"

#include "base/pages.h"

#include <string.h>

#define COLUMN(kind, name) {#name, MT_COLUMN_##kind, 1},
#define ARRAY_COLUMN(kind, name, count) {#name, MT_COLUMN_##kind, count},
#define BLOCK_COLUMN(type, name) {#name, MT_COLUMN_TOTAL, sizeof(type) / sizeof(double)},
#define COLUMN_LIST(name)                                                                          \
    static const struct mt_column name##_columns[] = {                                             \
        MT_COLUMNS_##name(COLUMN, ARRAY_COLUMN, BLOCK_COLUMN)};
MT_TABLES(COLUMN_LIST)

#define SCHEMA(name) {#name, name##_columns, MT_LENGTH(name##_columns)},
const struct mt_schema mt_schemas[MT_TABLE_COUNT] = {MT_TABLES(SCHEMA)};

void mt_profile_init(struct mt_profile *profile)
{
    memset(profile, 0, sizeof *profile);
    for (size_t t = 0; t < MT_TABLE_COUNT; t++)
        for (size_t c = 0; c < mt_schemas[t].column_count; c++) {
            const struct mt_column *column = &mt_schemas[t].columns[c];
            uint32_t size = column->count * (uint32_t)sizeof(union mt_value);
            profile->tables[t].row_size += size;
            if (column->kind <= MT_COLUMN_KEY_TEXT)
                profile->tables[t].key_size += size;
        }
}

void mt_profile_free(struct mt_profile *profile)
{
    for (size_t t = 0; t < MT_TABLE_COUNT; t++)
        mt_table_free(&profile->tables[t]);
    mt_texts_free(&profile->texts);
    profile->failed = false;
}

mt_text mt_profile_text(struct mt_profile *profile, const char *string)
{
    mt_text text = mt_texts_add(&profile->texts, string);
    profile->failed |= profile->texts.bytes.failed;
    return text;
}

static bool precedes(const struct mt_profile *profile, mt_text a, mt_text b)
{
    return a && a != b &&
           (!b || strcmp(mt_profile_string(profile, a), mt_profile_string(profile, b)) < 0);
}

static void combine(const struct mt_profile *profile, enum mt_column_kind kind,
                    union mt_value *into, union mt_value from)
{
    if (kind == MT_COLUMN_TOTAL)
        into->real += from.real;
    else if (kind == MT_COLUMN_COUNT)
        into->integer += from.integer;
    else if ((kind == MT_COLUMN_HIGHEST && from.integer > into->integer) ||
             (kind == MT_COLUMN_LOWEST && from.integer < into->integer) ||
             (kind == MT_COLUMN_MAX && from.real > into->real) ||
             (kind == MT_COLUMN_MIN && from.real < into->real) ||
             (kind == MT_COLUMN_TEXT && precedes(profile, from.integer, into->integer)))
        *into = from;
}

void mt_profile_add(struct mt_profile *profile, enum mt_table_id table, const void *row)
{
    struct mt_table *rows = &profile->tables[table];
    uint32_t count = rows->count;
    union mt_value *into = mt_table_get(rows, row);
    if (!into) {
        profile->failed = true;
        return;
    }
    if (rows->count != count) {
        memcpy(into, row, rows->row_size);
        return;
    }
    const union mt_value *from = row;
    const struct mt_schema *schema = &mt_schemas[table];
    for (size_t c = 0; c < schema->column_count; c++)
        for (size_t i = 0; i < schema->columns[c].count; i++)
            combine(profile, schema->columns[c].kind, into++, *from++);
}

static void renumber_texts(const struct mt_schema *schema, union mt_value *row,
                           const mt_text *numbers)
{
    for (size_t c = 0; c < schema->column_count; row += schema->columns[c++].count)
        if (mt_column_is_text(schema->columns[c].kind))
            for (size_t i = 0; i < schema->columns[c].count; i++)
                row[i].integer = numbers[row[i].integer];
}

void mt_profile_merge(struct mt_profile *into, const struct mt_profile *from)
{
    size_t text_count = mt_texts_count(&from->texts) + 1;
    mt_text *numbers = mt_pages_get(text_count * sizeof *numbers);
    into->failed |= from->failed || !numbers;
    if (!numbers)
        return;
    for (mt_text text = 1; text < text_count; text++)
        numbers[text] = mt_profile_text(into, mt_profile_string(from, text));
    for (enum mt_table_id t = 0; t < MT_TABLE_COUNT; t++)
        for (size_t r = 0; r < from->tables[t].count; r++) {
            union mt_value row[sizeof(union mt_any_row) / sizeof(union mt_value)];
            memcpy(row, mt_table_at(&from->tables[t], r), from->tables[t].row_size);
            renumber_texts(&mt_schemas[t], row, numbers);
            mt_profile_add(into, t, row);
        }
    mt_pages_put(numbers, text_count * sizeof *numbers);
}

const struct mt_job_row *mt_profile_job(const struct mt_profile *profile)
{
    static const struct mt_job_row none;
    return MT_ROW_COUNT(profile, job) ? MT_ROWS(profile, job) : &none;
}

bool mt_profile_complete(const struct mt_profile *profile)
{
    MT_EACH_ROW(rank, profile, rank)
        if (rank->ending != MT_ENDING_NORMAL)
            return false;
    return !profile->failed && MT_ROW_COUNT(profile, rank) == mt_profile_job(profile)->size;
}
