/* The vocabulary in which tables/ declares the profile's tables. A table is one macro that lists
 * its columns, keys first; the row's struct, its merge and its file layout all follow from that.
 *
 *   C(KIND, name)         one value
 *   A(KIND, name, count)  an array
 *   B(type, name)         a struct made of doubles only, merged like an array of TOTAL
 *
 * Files name their tables and columns, so tables and columns may be added, and arrays and structs
 * may grow at their end, without a new format version. Nothing may be renamed or change meaning. */
#ifndef MT_PROFILE_COLUMNS_H
#define MT_PROFILE_COLUMNS_H

#include "base/texts.h"

/* How two rows with the same key combine. The numbers are in the file format. */
enum mt_column_kind {
    MT_COLUMN_KEY,      /* an integer in the key */
    MT_COLUMN_KEY_TEXT, /* a text in the key */
    MT_COLUMN_COUNT,    /* integers, added */
    MT_COLUMN_HIGHEST,  /* integers, the larger kept; also for facts that only one side knows */
    MT_COLUMN_LOWEST,   /* integers, the smaller kept */
    MT_COLUMN_TEXT,     /* texts, the first in byte order that is not empty kept */
    MT_COLUMN_TOTAL,    /* reals, added */
    MT_COLUMN_MAX,      /* reals, the larger kept; also for facts that only one side knows */
    MT_COLUMN_MIN,      /* reals, the smaller kept */
    MT_COLUMN_KINDS
};

typedef uint64_t mt_column_KEY, mt_column_COUNT, mt_column_HIGHEST, mt_column_LOWEST;
typedef mt_text mt_column_KEY_TEXT, mt_column_TEXT;
typedef double mt_column_TOTAL, mt_column_MAX, mt_column_MIN;

struct mt_column {
    const char *name;
    enum mt_column_kind kind;
    uint32_t count; /* of 8-byte values */
};

static inline bool mt_column_is_text(enum mt_column_kind kind)
{
    return kind == MT_COLUMN_KEY_TEXT || kind == MT_COLUMN_TEXT;
}

static inline bool mt_column_is_real(enum mt_column_kind kind)
{
    return kind >= MT_COLUMN_TOTAL;
}

/* One value of any column. */
union mt_value {
    uint64_t integer;
    double real;
};

#endif
