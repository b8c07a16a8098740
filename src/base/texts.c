#include "base/texts.h"

#include "base/random.h"

#include <string.h>

struct entry {
    uint64_t hash; /* of the string; if another string has that one, the next free number */
    uint64_t offset;
};

mt_text mt_texts_add(struct mt_texts *texts, const char *string)
{
    if (!*string)
        return 0;
    if (!texts->index.row_size)
        texts->index = (struct mt_table)MT_TABLE_OF(struct entry, offset, 0);
    size_t size = strlen(string) + 1;
    uint64_t hash = mt_hash_bytes(string, size);
    struct entry *entry;
    for (; (entry = mt_table_find(&texts->index, &hash)); hash++)
        if (strcmp((const char *)texts->bytes.bytes + entry->offset, string) == 0)
            return mt_table_index(&texts->index, entry) + 1;

    char *copy = mt_buffer_extend(&texts->bytes, size);
    entry = copy ? mt_table_get(&texts->index, &hash) : NULL;
    if (!entry) {
        texts->bytes.failed = true;
        return 0;
    }
    memcpy(copy, string, size);
    entry->offset = texts->bytes.size - size;
    return texts->index.count;
}

const char *mt_texts_get(const struct mt_texts *texts, mt_text text)
{
    if (text == 0 || text > mt_texts_count(texts))
        return "";
    const struct entry *entry = mt_table_at(&texts->index, text - 1);
    return (const char *)texts->bytes.bytes + entry->offset;
}

void mt_texts_free(struct mt_texts *texts)
{
    mt_table_free(&texts->index);
    mt_buffer_free(&texts->bytes);
}
