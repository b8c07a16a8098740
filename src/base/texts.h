/* Strings stored once each and known by number. Signal-safe. A zeroed struct is an empty set. */
#ifndef MT_BASE_TEXTS_H
#define MT_BASE_TEXTS_H

#include "base/buffer.h"
#include "base/table.h"

/* A string's number within one set. 0 is always the empty string. */
typedef uint64_t mt_text;

struct mt_texts {
    struct mt_table index;
    struct mt_buffer bytes;
};

/* The number of `string`, which must not point into this set. 0, with bytes.failed set, if memory
 * runs out. */
mt_text mt_texts_add(struct mt_texts *texts, const char *string);

/* The string with this number, valid until the next addition. */
const char *mt_texts_get(const struct mt_texts *texts, mt_text text);

/* The highest number in use. */
static inline mt_text mt_texts_count(const struct mt_texts *texts)
{
    return texts->index.count;
}

void mt_texts_free(struct mt_texts *texts);

#endif
