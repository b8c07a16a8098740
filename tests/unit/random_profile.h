/* Seeded profiles with rows in every table, made from the schemas, so that new tables are covered
 * as they are added. */
#ifndef MT_TESTS_RANDOM_PROFILE_H
#define MT_TESTS_RANDOM_PROFILE_H

#include "base/random.h"
#include "profile/profile.h"

static inline union mt_value random_value(struct mt_profile *profile, enum mt_column_kind kind,
                                          uint64_t *seed)
{
    static const char *const texts[] = {
        "",         "mpiAll",      "/lib/a.so",           "MPI_Send",
        "MPI_Wait", "PAPI_L1_DCM", "gr\xc3\xb6\xff\n<\"", "1f /b"};
    uint64_t dice = mt_random(seed), wide = mt_random(seed);
    /* Keys are few, so that rows meet in a merge. */
    if (mt_column_is_text(kind))
        return (union mt_value){mt_profile_text(profile, texts[dice % MT_LENGTH(texts)])};
    if (kind == MT_COLUMN_KEY)
        return (union mt_value){dice % 3};
    if (dice % 3 == 0)
        return (union mt_value){0};
    /* Sums of these reals are exact, so the order of merging cannot show in their rounding. */
    if (mt_column_is_real(kind))
        return (union mt_value){.real = (double)(wide % (1 << 24)) / 256 - (dice % 16 ? 0 : 4096)};
    return (union mt_value){dice % 2 ? wide % 5 : wide >> dice / 8 % 64};
}

/* Initialises `profile`, with up to `most_rows` in each table. */
static inline void random_profile(struct mt_profile *profile, uint64_t seed, unsigned most_rows)
{
    mt_profile_init(profile);
    for (enum mt_table_id table = 0; table < MT_TABLE_COUNT; table++) {
        const struct mt_schema *schema = &mt_schemas[table];
        uint64_t rows = table == MT_TABLE_job ? 1 : mt_random(&seed) % (most_rows + 1);
        for (; rows; rows--) {
            union mt_value row[sizeof(union mt_any_row) / sizeof(union mt_value)], *value = row;
            for (size_t c = 0; c < schema->column_count; c++)
                for (size_t i = 0; i < schema->columns[c].count; i++)
                    *value++ = random_value(profile, schema->columns[c].kind, &seed);
            if (table == MT_TABLE_job)
                row[0].integer = 0;
            mt_profile_add(profile, table, row);
        }
    }
}

#endif
