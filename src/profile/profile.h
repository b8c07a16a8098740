/* A profile: the tables declared in tables/, and the texts that they refer to. It describes one
 * rank or, after merging, many. Everything here is signal-safe.
 *
 * Table NAME has rows of type `struct mt_NAME_row`:
 *
 *     MT_PROFILE_ADD(profile, pc, .module = mt_profile_text(profile, path), .samples = 1);
 *     MT_EACH_ROW(row, profile, pc)
 *         total += row->samples; */
#ifndef MT_PROFILE_PROFILE_H
#define MT_PROFILE_PROFILE_H

#include "profile/columns.h"
#include "profile/tables/caches.h"
#include "profile/tables/counters.h"
#include "profile/tables/hardware.h"
#include "profile/tables/heap.h"
#include "profile/tables/job.h"
#include "profile/tables/loops.h"
#include "profile/tables/memory.h"
#include "profile/tables/mpi.h"
#include "profile/tables/objects.h"
#include "profile/tables/paths.h"
#include "profile/tables/sharing.h"
#include "profile/tables/symbols.h"
#include "profile/tables/time.h"
#include "profile/tables/waits.h"

// clang-format off
#define MT_TABLES(T)                                                                               \
    MT_JOB_TABLES(T) MT_MPI_TABLES(T) MT_MEMORY_TABLES(T) MT_OBJECT_TABLES(T)                      \
    MT_SHARING_TABLES(T) MT_HARDWARE_TABLES(T) MT_COUNTER_TABLES(T) MT_PATH_TABLES(T)          \
    MT_SYMBOL_TABLES(T) MT_TIME_TABLES(T) MT_WAIT_TABLES(T) MT_CACHE_TABLES(T)                     \
    MT_HEAP_TABLES(T) MT_LOOP_TABLES(T)

#define MT_MEMBER(kind, name) mt_column_##kind name;
#define MT_ARRAY_MEMBER(kind, name, count) mt_column_##kind name[count];
#define MT_BLOCK_MEMBER(type, name) type name;
#define MT_ROW_STRUCT(name)                                                                        \
    struct mt_##name##_row { MT_COLUMNS_##name(MT_MEMBER, MT_ARRAY_MEMBER, MT_BLOCK_MEMBER) };
MT_TABLES(MT_ROW_STRUCT)

#define MT_TABLE_ID(name) MT_TABLE_##name,
enum mt_table_id { MT_TABLES(MT_TABLE_ID) MT_TABLE_COUNT };

/* Room for a row of any table. */
#define MT_ROW_MEMBER(name) struct mt_##name##_row name;
union mt_any_row { MT_TABLES(MT_ROW_MEMBER) };
// clang-format on

struct mt_schema {
    const char *name;
    const struct mt_column *columns;
    size_t column_count;
};
extern const struct mt_schema mt_schemas[MT_TABLE_COUNT];

struct mt_profile {
    struct mt_texts texts;
    struct mt_table tables[MT_TABLE_COUNT];
    bool failed; /* memory ran out, so rows are missing */
};

void mt_profile_init(struct mt_profile *profile);
void mt_profile_free(struct mt_profile *profile);

/* The number of `string` in this profile, adding it if new. */
mt_text mt_profile_text(struct mt_profile *profile, const char *string);

/* The string with this number, valid until the next text is added. */
static inline const char *mt_profile_string(const struct mt_profile *profile, mt_text text)
{
    return mt_texts_get(&profile->texts, text);
}

/* Adds `row`, or combines it with the row that has its key. Rows may move. */
void mt_profile_add(struct mt_profile *profile, enum mt_table_id table, const void *row);

/* Adds all of `from` to `into`. The order of merges changes only the order of rows, and rounding.
 */
void mt_profile_merge(struct mt_profile *into, const struct mt_profile *from);

/* The job's row; one of zeros if the profile is empty. */
const struct mt_job_row *mt_profile_job(const struct mt_profile *profile);

/* Whether every rank reported and ended normally. */
bool mt_profile_complete(const struct mt_profile *profile);

#define MT_PROFILE_ADD(profile, name, ...)                                                         \
    mt_profile_add(profile, MT_TABLE_##name, &(const struct mt_##name##_row){__VA_ARGS__})

/* The row with the given key columns, or NULL. */
#define MT_PROFILE_FIND(profile, name, ...)                                                        \
    ((struct mt_##name##_row *)mt_table_find(&(profile)->tables[MT_TABLE_##name],                  \
                                             &(const struct mt_##name##_row){__VA_ARGS__}))

#define MT_ROW_COUNT(profile, name) ((size_t)(profile)->tables[MT_TABLE_##name].count)
#define MT_ROWS(profile, name) ((struct mt_##name##_row *)(profile)->tables[MT_TABLE_##name].rows)

#define MT_EACH_ROW(row, profile, name)                                                            \
    for (const struct mt_##name##_row *row = MT_ROWS(profile, name);                               \
         row && row < MT_ROWS(profile, name) + MT_ROW_COUNT(profile, name); row++)

#endif
