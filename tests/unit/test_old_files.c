/* The sample of each released version of the data file still opens whole. Beside a sample lies a
 * listing with a line for each of its columns: the table, the column, its width and a digest.
 *
 * `test_old_files NAME` writes NAME.data and NAME.columns in today's format. */
#include "random_profile.h"
#include "unit.h"

#include "base/file.h"
#include "profile/codec.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Of the first `width` values of a column in every row, or 0 if there is no such column. */
static uint64_t digest(const struct mt_profile *profile, const char *table, const char *name,
                       size_t width)
{
    uint64_t hash = 0;
    for (size_t t = 0; t < MT_TABLE_COUNT; t++)
        for (size_t r = 0; strcmp(mt_schemas[t].name, table) == 0 && r < profile->tables[t].count;
             r++) {
            const union mt_value *values = mt_table_at(&profile->tables[t], r);
            const struct mt_column *column = mt_schemas[t].columns,
                                   *end = column + mt_schemas[t].column_count;
            for (; column < end && strcmp(column->name, name) != 0; column++)
                values += column->count;
            for (size_t i = 0; column < end && i < MT_MIN(width, column->count); i++) {
                const char *text = mt_column_is_text(column->kind)
                                       ? mt_profile_string(profile, values[i].integer)
                                       : NULL;
                hash = mt_hash(hash + 1 +
                               (text ? mt_hash_bytes(text, strlen(text)) : values[i].integer));
            }
        }
    return hash;
}

static void check_sample(const char *name)
{
    char path[PATH_MAX], line[256];
    struct mt_buffer bytes = {0};
    struct mt_profile profile;
    size_t columns = 0;
    mt_profile_init(&profile);
    snprintf(path, sizeof path, "%s/tests/formats/%s.data", getenv("SRCDIR"), name);
    assert_int_equal(mt_file_read(path, &bytes), 0);
    assert_int_equal(mt_profile_decode(&profile, bytes.bytes, bytes.size), MT_DECODE_OK);
    snprintf(path, sizeof path, "%s/tests/formats/%s.columns", getenv("SRCDIR"), name);
    FILE *listing = fopen(path, "r");
    assert_non_null(listing);
    for (; fgets(line, sizeof line, listing); columns++) {
        char *rest = line, *table = strsep(&rest, " "), *column = strsep(&rest, " ");
        size_t width = strtoul(rest, &rest, 10);
        if (digest(&profile, table, column, width) != strtoull(rest, NULL, 16))
            fail_msg("%s.%s has changed", table, column);
    }
    assert_true(columns > 100);
    fclose(listing);
    mt_buffer_free(&bytes);
    mt_profile_free(&profile);
}

TEST(version_1_opens_whole)
{
    check_sample("version-1");
}

static int write_sample(const char *name)
{
    char path[PATH_MAX];
    struct mt_buffer bytes = {0};
    struct mt_profile profile;
    random_profile(&profile, 2, 12);
    mt_profile_encode(&profile, &bytes);
    snprintf(path, sizeof path, "%s.columns", name);
    FILE *listing = fopen(path, "w");
    if (!listing)
        return 1;
    for (const struct mt_schema *table = mt_schemas; table < mt_schemas + MT_TABLE_COUNT; table++)
        for (const struct mt_column *column = table->columns;
             column < table->columns + table->column_count; column++)
            fprintf(listing, "%s %s %u %016" PRIx64 "\n", table->name, column->name, column->count,
                    digest(&profile, table->name, column->name, column->count));
    snprintf(path, sizeof path, "%s.data", name);
    return fclose(listing) || mt_file_save(path, bytes.bytes, bytes.size, MT_REPLACE_EXISTING);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(version_1_opens_whole)};
    return argc > 1 ? write_sample(argv[1]) : cmocka_run_group_tests(tests, NULL, NULL);
}
