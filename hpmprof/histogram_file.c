#include "hpmprof/histogram_file.h"

#include <string.h>

enum { HPM_MAGIC = 0x13571357, HPM_VERSION = 1, VMON_MAGIC = 0x766d6f6e, VMON_VERSION = 4 };
static const char vmon_kind[] = "PROF";
static const bool HOST_IS_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__;

void mt_histogram_init(struct mt_histogram *histogram, enum mt_histogram_format format)
{
    const struct mt_table empty = MT_TABLE_OF(struct mt_histogram_bin, hits, 0);
    *histogram = (struct mt_histogram){.format = format, .bins = empty, .others = empty};
}

void mt_histogram_free(struct mt_histogram *histogram)
{
    mt_table_free(&histogram->bins);
    mt_table_free(&histogram->others);
    mt_texts_free(&histogram->names);
}

static void add(struct mt_histogram *histogram, struct mt_table *table, uint64_t key, uint64_t hits)
{
    if (!hits)
        return;
    struct mt_histogram_bin *bin = mt_table_get(table, &key);
    if (bin)
        bin->hits += hits;
    histogram->failed |= !bin || histogram->names.bytes.failed;
}

void mt_histogram_add(struct mt_histogram *histogram, uint32_t bin, uint64_t hits)
{
    add(histogram, &histogram->bins, histogram->format == MT_HISTOGRAM_VMON ? bin & ~1U : bin,
        hits);
}

void mt_histogram_add_other(struct mt_histogram *histogram, const char *name, uint64_t hits)
{
    add(histogram, &histogram->others, mt_texts_add(&histogram->names, name), hits);
}

static unsigned shift_of(size_t byte, size_t size, bool big_endian)
{
    return 8 * (unsigned)(big_endian ? size - 1 - byte : byte);
}

struct writer {
    struct mt_buffer *bytes;
    bool big_endian;
};

static void put(const struct writer *out, size_t size, uint64_t value)
{
    uint8_t *bytes = mt_buffer_extend(out->bytes, size);
    for (size_t i = 0; bytes && i < size; i++)
        bytes[i] = (uint8_t)(value >> shift_of(i, size, out->big_endian));
}

/* A bin with more hits than an entry can hold takes several entries, which readers add up. */
static uint64_t entry_count(const struct mt_table *bins, uint64_t most)
{
    uint64_t count = 0;
    for (size_t i = 0; i < bins->count; i++)
        count += (((const struct mt_histogram_bin *)mt_table_at(bins, i))->hits + most - 1) / most;
    return count;
}

#define EACH_ENTRY(entry, table, most)                                                             \
    for (size_t row = 0; row < (table)->count; row++)                                              \
        for (struct mt_histogram_bin entry = *(struct mt_histogram_bin *)mt_table_at(table, row);  \
             entry.hits; entry.hits -= MT_MIN(entry.hits, most))

static void encode_hpm(const struct mt_histogram *histogram, const struct writer *out)
{
    const uint64_t most = INT32_MAX;
    put(out, 4, HPM_MAGIC);
    put(out, 4, HPM_VERSION);
    mt_buffer_append(out->bytes, histogram->event, sizeof histogram->event);
    put(out, 4, histogram->threshold);
    put(out, 4, entry_count(&histogram->bins, most));
    put(out, 4, histogram->text_size);
    put(out, 8, histogram->text_address);
    EACH_ENTRY(entry, &histogram->bins, most) {
        put(out, 4, entry.key);
        put(out, 4, MT_MIN(entry.hits, most));
    }
    put(out, 4, MT_MIN(histogram->outside, UINT32_MAX));
    put(out, 4, entry_count(&histogram->others, most));
    EACH_ENTRY(entry, &histogram->others, most) {
        const char *name = mt_texts_get(&histogram->names, entry.key);
        put(out, 4, MT_MIN(entry.hits, most));
        put(out, 4, strlen(name) + 1);
        mt_buffer_append(out->bytes, name, strlen(name) + 1);
    }
}

static void encode_vmon(const struct mt_histogram *histogram, const struct writer *out)
{
    const uint64_t most = UINT16_MAX;
    put(out, 4, VMON_MAGIC);
    put(out, 1, VMON_VERSION);
    put(out, 4, 1); /* sets of samples */
    mt_buffer_append(out->bytes, vmon_kind, sizeof vmon_kind);
    put(out, 4, MT_MIN(histogram->outside, UINT32_MAX));
    put(out, 4, 0); /* bins that overflowed */
    put(out, 4, entry_count(&histogram->bins, most));
    put(out, 8, histogram->text_address);
    EACH_ENTRY(entry, &histogram->bins, most) {
        put(out, 2, MT_MIN(entry.hits, most));
        put(out, 4, entry.key);
    }
}

void mt_histogram_encode(const struct mt_histogram *histogram, struct mt_buffer *bytes)
{
    if (histogram->format == MT_HISTOGRAM_HPM)
        encode_hpm(histogram, &(struct writer){bytes, HOST_IS_BIG_ENDIAN});
    else
        encode_vmon(histogram, &(struct writer){bytes, true});
}

struct reader {
    const uint8_t *at;
    size_t left;
    bool big_endian;
    enum mt_decode_status status; /* the first failure */
};

static void require(struct reader *in, bool condition, enum mt_decode_status failure)
{
    if (!condition && in->status == MT_DECODE_OK)
        in->status = failure;
}

/* NULL after any failure. */
static const uint8_t *take(struct reader *in, size_t size)
{
    require(in, size <= in->left, MT_DECODE_TRUNCATED);
    if (in->status != MT_DECODE_OK)
        return NULL;
    in->at += size;
    in->left -= size;
    return in->at - size;
}

static uint64_t get(struct reader *in, size_t size)
{
    const uint8_t *bytes = take(in, size);
    uint64_t value = 0;
    for (size_t i = 0; bytes && i < size; i++)
        value |= (uint64_t)bytes[i] << shift_of(i, size, in->big_endian);
    return value;
}

static uint32_t get_non_negative(struct reader *in)
{
    uint64_t value = get(in, 4);
    require(in, value <= INT32_MAX, MT_DECODE_DAMAGED);
    return (uint32_t)value;
}

/* A string that ends within a field of `size` bytes. */
static const char *get_string(struct reader *in, size_t size)
{
    const char *string = (const char *)take(in, size);
    bool ends = string && memchr(string, 0, size);
    require(in, ends, MT_DECODE_DAMAGED);
    return ends ? string : "";
}

static void decode_hpm(struct mt_histogram *histogram, struct reader *in)
{
    require(in, get(in, 4) == HPM_VERSION, MT_DECODE_DAMAGED);
    const char *event = get_string(in, sizeof histogram->event);
    memcpy(histogram->event, event, strlen(event));
    histogram->threshold = get_non_negative(in);
    uint32_t count = get_non_negative(in);
    histogram->text_size = get(in, 4);
    histogram->text_address = get(in, 8);
    for (; count && in->status == MT_DECODE_OK; count--) {
        uint32_t bin = (uint32_t)get(in, 4);
        require(in, bin < histogram->text_size, MT_DECODE_DAMAGED);
        mt_histogram_add(histogram, bin, get_non_negative(in));
    }
    histogram->outside = get(in, 4);
    for (count = get_non_negative(in); count && in->status == MT_DECODE_OK; count--) {
        uint32_t hits = get_non_negative(in);
        mt_histogram_add_other(histogram, get_string(in, get_non_negative(in)), hits);
    }
}

static void decode_vmon(struct mt_histogram *histogram, struct reader *in)
{
    require(in, get(in, 1) == VMON_VERSION, MT_DECODE_DAMAGED);
    require(in, get(in, 4) == 1, MT_DECODE_DAMAGED);
    require(in, strcmp(get_string(in, sizeof vmon_kind), vmon_kind) == 0, MT_DECODE_DAMAGED);
    histogram->outside = get(in, 4);
    get(in, 4);
    uint64_t count = get(in, 4);
    histogram->text_address = get(in, 8);
    for (; count && in->status == MT_DECODE_OK; count--) {
        uint64_t hits = get(in, 2), offset = get(in, 4);
        require(in, offset % 2 == 0, MT_DECODE_DAMAGED);
        mt_histogram_add(histogram, (uint32_t)offset, hits);
    }
}

/* Whether the input starts with `magic` in this byte order; if so, the reader moves past it. */
static bool take_magic(struct reader *in, uint32_t magic, bool big_endian)
{
    struct reader trial = {in->at, in->left, big_endian, MT_DECODE_OK};
    if (get(&trial, 4) != magic)
        return false;
    *in = trial;
    return true;
}

enum mt_decode_status mt_histogram_decode(struct mt_histogram *histogram, const void *bytes,
                                          size_t size)
{
    struct reader in = {.at = bytes, .left = size};
    bool is_vmon = take_magic(&in, VMON_MAGIC, true);
    mt_histogram_init(histogram, is_vmon ? MT_HISTOGRAM_VMON : MT_HISTOGRAM_HPM);
    if (is_vmon)
        decode_vmon(histogram, &in);
    else if (take_magic(&in, HPM_MAGIC, false) || take_magic(&in, HPM_MAGIC, true))
        decode_hpm(histogram, &in);
    else
        return size < 4 ? MT_DECODE_TRUNCATED : MT_DECODE_FOREIGN;
    require(&in, in.left == 0, MT_DECODE_DAMAGED);
    require(&in, !histogram->failed, MT_DECODE_NO_MEMORY);
    return in.status;
}
