#include "runtime/objects/share_out.h"

#include "base/sort.h"

#include <string.h>

/* Shares that leave less than this were meant to sum to 1. */
static const double ROUNDING = 1e-9;

/* Where a table's rows hold their instruction and object, in values from the row's start. */
struct key_positions {
    int module, offset, object;
};

static int position_of(const struct mt_schema *schema, const char *name, const char *other_name)
{
    int position = 0;
    for (size_t c = 0; c < schema->column_count; position += (int)schema->columns[c++].count) {
        const struct mt_column *column = &schema->columns[c];
        if (column->kind <= MT_COLUMN_KEY_TEXT &&
            (strcmp(column->name, name) == 0 || strcmp(column->name, other_name) == 0))
            return position;
    }
    return -1;
}

static int by_instruction(const void *left, const void *right)
{
    const struct mt_object_share *a = left, *b = right;
    return a->module != b->module ? MT_COMPARE(a->module, b->module)
                                  : MT_COMPARE(a->offset, b->offset);
}

/* The first share that does not come before `wanted`. */
static const struct mt_object_share *first_share(const struct mt_object_share *shares, size_t count,
                                                 const struct mt_object_share *wanted)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = (low + count) / 2;
        if (by_instruction(&shares[middle], wanted) < 0)
            low = middle + 1;
        else
            count = middle;
    }
    return shares + low;
}

/* Sets `part` to the part of `row` between two shares of it. Counts are rounded at both ends, so
 * that the parts add up. */
static void take_part(const struct mt_schema *schema, const union mt_value *row, double from,
                      double to, union mt_value *part)
{
    for (size_t c = 0; c < schema->column_count; c++)
        for (size_t i = 0; i < schema->columns[c].count; i++, row++, part++) {
            *part = *row;
            if (schema->columns[c].kind == MT_COLUMN_TOTAL)
                part->real *= to - from;
            else if (schema->columns[c].kind == MT_COLUMN_COUNT)
                part->integer = (uint64_t)((double)row->integer * to + 0.5) -
                                (uint64_t)((double)row->integer * from + 0.5);
        }
}

static void share_out_table(struct mt_profile *profile, enum mt_table_id id,
                            struct key_positions at, const struct mt_object_share *shares,
                            size_t count)
{
    struct mt_table old = profile->tables[id];
    profile->tables[id] = (struct mt_table){.row_size = old.row_size, .key_size = old.key_size};
    union mt_value part[sizeof(union mt_any_row) / sizeof(union mt_value)];
    for (size_t i = 0; i < old.count; i++) {
        const union mt_value *row = mt_table_at(&old, i);
        struct mt_object_share wanted = {row[at.module].integer, row[at.offset].integer, 0, 0};
        const struct mt_object_share *share = first_share(shares, count, &wanted);
        double given = 0;
        for (; !row[at.object].integer && share < shares + count && !by_instruction(share, &wanted);
             share++) {
            double to = given + share->share > 1 - ROUNDING ? 1 : given + share->share;
            take_part(&mt_schemas[id], row, given, to, part);
            part[at.object].integer = share->object;
            mt_profile_add(profile, id, part);
            given = to;
        }
        if (given < 1) {
            take_part(&mt_schemas[id], row, given, 1, part);
            mt_profile_add(profile, id, given > 0 ? part : row);
        }
    }
    mt_table_free(&old);
}

void mt_share_out(struct mt_profile *profile, struct mt_object_share *shares, size_t count)
{
    mt_sort(shares, count, sizeof *shares, by_instruction);
    for (enum mt_table_id id = 0; count && id < MT_TABLE_COUNT; id++) {
        const struct mt_schema *schema = &mt_schemas[id];
        struct key_positions at = {position_of(schema, "module", "use_module"),
                                   position_of(schema, "offset", "use_offset"),
                                   position_of(schema, "object", "object")};
        /* Threads share a few particular blocks, for which an instruction's mean says little. */
        if (at.module >= 0 && at.offset >= 0 && at.object >= 0 && id != MT_TABLE_sharing)
            share_out_table(profile, id, at, shares, count);
    }
}
