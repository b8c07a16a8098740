/* Trusts nothing in its input. Tables and columns that it does not know are passed over. */
#include "profile/codec.h"

#include "base/pages.h"
#include "base/random.h"

#include <endian.h>
#include <math.h>
#include <string.h>

enum { MOST_COLUMNS = 256, MOST_VALUES = 1 << 16 };

struct reader {
    const uint8_t *at, *end;
    bool damaged;
    mt_text *texts; /* the profile's number for each of the file's */
    size_t text_count;
};

/* A column of the file, and where its values go in our row. */
struct source_column {
    enum mt_column_kind kind;
    size_t count, first, kept;
};

static uint64_t get_number(struct reader *in)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && in->at < in->end; shift += 7) {
        value |= (uint64_t)(*in->at & 127) << shift;
        if (*in->at++ < 128)
            return value;
    }
    in->damaged = true;
    return 0;
}

static uint64_t get_at_most(struct reader *in, uint64_t most)
{
    uint64_t value = get_number(in);
    in->damaged |= value > most;
    return in->damaged ? 0 : value;
}

/* The number of things that follow, each of which takes a byte at least. */
static size_t get_count(struct reader *in)
{
    return get_at_most(in, (size_t)(in->end - in->at));
}

static const char *get_string(struct reader *in)
{
    const uint8_t *start = in->at, *last = memchr(start, 0, (size_t)(in->end - start));
    in->damaged |= !last;
    in->at = last ? last + 1 : in->end;
    return last ? (const char *)start : "";
}

static struct source_column get_column(struct reader *in, const struct mt_schema *schema)
{
    const char *name = get_string(in);
    struct source_column source = {.kind = get_at_most(in, MT_COLUMN_KINDS - 1)};
    source.count = get_at_most(in, MOST_VALUES);
    in->damaged |= source.count == 0;
    for (size_t c = 0; schema && c < schema->column_count; c++) {
        const struct mt_column *column = &schema->columns[c];
        if (strcmp(column->name, name) == 0) {
            in->damaged |= column->kind != source.kind;
            source.kept = MT_MIN(source.count, column->count);
            break;
        }
        source.first += column->count;
    }
    return source;
}

static void get_values(struct reader *in, const struct source_column *source, union mt_value *row)
{
    for (size_t i = 0; i < source->count && !in->damaged; i++) {
        bool text = mt_column_is_text(source->kind);
        union mt_value value = {get_at_most(in, text ? in->text_count : UINT64_MAX)};
        if (value.integer == 0) {
            i += source->count > 1 ? get_at_most(in, source->count - 1 - i) : 0;
            continue;
        }
        if (text) {
            value.integer = in->texts[value.integer];
        } else if (mt_column_is_real(source->kind)) {
            value.integer = __builtin_bswap64(value.integer);
            in->damaged |= !(fabs(value.real) < 1e100); /* so sums stay finite */
        }
        if (i < source->kept)
            row[source->first + i] = value;
    }
}

static void get_table(struct reader *in, struct mt_profile *profile)
{
    const char *name = get_string(in);
    enum mt_table_id table = 0;
    while (table < MT_TABLE_COUNT && strcmp(mt_schemas[table].name, name) != 0)
        table++;
    const struct mt_schema *schema = table < MT_TABLE_COUNT ? &mt_schemas[table] : NULL;

    struct source_column sources[MOST_COLUMNS];
    size_t column_count = get_at_most(in, MOST_COLUMNS);
    in->damaged |= column_count == 0;
    for (size_t c = 0; c < column_count; c++)
        sources[c] = get_column(in, schema);

    for (size_t rows = get_count(in); rows && !in->damaged; rows--) {
        union mt_value row[sizeof(union mt_any_row) / sizeof(union mt_value)];
        memset(row, 0, schema ? profile->tables[table].row_size : 0);
        for (size_t c = 0; c < column_count; c++)
            get_values(in, &sources[c], row);
        if (schema && !in->damaged)
            mt_profile_add(profile, table, row);
    }
}

enum mt_decode_status mt_profile_decode_body(struct mt_profile *profile, const void *bytes,
                                             size_t size)
{
    struct reader in = {.at = bytes, .end = (const uint8_t *)bytes + size};
    bool partial = get_at_most(&in, 1) || profile->failed;
    in.text_count = get_count(&in);
    size_t texts_size = (in.text_count + 1) * sizeof *in.texts;
    in.texts = mt_pages_get(texts_size);
    if (!in.texts)
        return MT_DECODE_NO_MEMORY;
    profile->failed = false;
    for (size_t text = 1; text <= in.text_count; text++)
        in.texts[text] = mt_profile_text(profile, get_string(&in));
    while (in.at < in.end && !in.damaged)
        get_table(&in, profile);
    mt_pages_put(in.texts, texts_size);

    bool no_memory = profile->failed;
    profile->failed |= partial;
    return in.damaged ? MT_DECODE_DAMAGED : no_memory ? MT_DECODE_NO_MEMORY : MT_DECODE_OK;
}

enum mt_decode_status mt_profile_decode(struct mt_profile *profile, const void *bytes, size_t size)
{
    const uint8_t *header = bytes;
    if (size && memcmp(header, MT_FILE_MAGIC, MT_MIN(size, (size_t)MT_FILE_MAGIC_SIZE)) != 0)
        return MT_DECODE_FOREIGN;
    if (size < MT_FILE_HEADER_SIZE)
        return MT_DECODE_TRUNCATED;
    uint32_t version;
    uint64_t body[2];
    memcpy(&version, header + MT_FILE_MAGIC_SIZE, sizeof version);
    memcpy(body, header + MT_FILE_MAGIC_SIZE + sizeof version, sizeof body);
    size -= MT_FILE_HEADER_SIZE;
    if (le32toh(version) > MT_FILE_VERSION)
        return MT_DECODE_NEWER;
    if (le64toh(body[0]) > size)
        return MT_DECODE_TRUNCATED;
    if (version == 0 || le64toh(body[0]) < size ||
        le64toh(body[1]) != mt_hash_bytes(header + MT_FILE_HEADER_SIZE, size))
        return MT_DECODE_DAMAGED;
    return mt_profile_decode_body(profile, header + MT_FILE_HEADER_SIZE, size);
}

const char *mt_decode_status_text(enum mt_decode_status status)
{
    static const char *const texts[] = {
        [MT_DECODE_OK] = "was read",
        [MT_DECODE_FOREIGN] = "is not a memtrace data file",
        [MT_DECODE_NEWER] = "was written by a newer memtrace; use that version to read it",
        [MT_DECODE_TRUNCATED] = "is truncated",
        [MT_DECODE_DAMAGED] = "is damaged",
        [MT_DECODE_NO_MEMORY] = "does not fit in memory",
    };
    return texts[status];
}
