#include "unit.h"

#include "base/random.h"
#include "hpmprof/histogram_file.h"

#include <string.h>

static uint64_t hits_at(const struct mt_table *table, uint64_t key)
{
    const struct mt_histogram_bin *bin = mt_table_find(table, &key);
    return bin ? bin->hits : 0;
}

static enum mt_decode_status status_of(const void *bytes, size_t size)
{
    struct mt_histogram histogram;
    enum mt_decode_status status = mt_histogram_decode(&histogram, bytes, size);
    mt_histogram_free(&histogram);
    return status;
}

static struct mt_buffer random_file(struct mt_histogram *histogram, uint64_t seed)
{
    struct mt_buffer file = {0};
    mt_histogram_init(histogram, seed % 2 ? MT_HISTOGRAM_VMON : MT_HISTOGRAM_HPM);
    unsigned hit_bits = seed % 2 ? 18 : 33; /* some bins need several entries */
    histogram->text_size = 4096;
    histogram->text_address = mt_random(&seed);
    histogram->outside = 7;
    mt_histogram_add_other(histogram, "/lib/libm.so.6", 7);
    for (uint64_t count = mt_random(&seed) % 30; count; count--)
        mt_histogram_add(histogram, mt_random(&seed) % 4096, mt_random(&seed) >> (64 - hit_bits));
    mt_histogram_encode(histogram, &file);
    return file;
}

TEST(both_formats_keep_every_hit)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct mt_histogram written, read;
        struct mt_buffer file = random_file(&written, seed);
        assert_int_equal(mt_histogram_decode(&read, file.bytes, file.size), MT_DECODE_OK);
        assert_true(read.format == written.format && read.text_address == written.text_address);
        assert_int_equal(read.outside, 7);
        for (uint64_t key = 0; key < 4096; key++)
            assert_int_equal(hits_at(&read.bins, key), hits_at(&written.bins, key));
        mt_histogram_free(&written);
        mt_histogram_free(&read);
        mt_buffer_free(&file);
    }
}

TEST(a_file_that_is_too_short_or_too_long_is_refused)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct mt_histogram histogram;
        struct mt_buffer file = random_file(&histogram, seed);
        for (size_t size = 0; size < file.size; size++)
            assert_int_equal(status_of(file.bytes, size), MT_DECODE_TRUNCATED);
        mt_buffer_append(&file, "", 1);
        assert_int_equal(status_of(file.bytes, file.size), MT_DECODE_DAMAGED);
        assert_int_equal(status_of(file.bytes + 1, file.size - 1), MT_DECODE_FOREIGN);
        mt_histogram_free(&histogram);
        mt_buffer_free(&file);
    }
}

static void assert_encodes_as(struct mt_histogram *histogram, const void *bytes, size_t size)
{
    struct mt_buffer file = {0};
    mt_histogram_encode(histogram, &file);
    assert_int_equal(file.size, size);
    assert_memory_equal(file.bytes, bytes, size);
    mt_buffer_free(&file);
    mt_histogram_free(histogram);
}

TEST(vmon_out_has_the_layout_of_mpitrace)
{
    static const char expected[] = "vmon\4\0\0\0\1PROF\0"
                                   "\0\0\0\5\0\0\0\0\0\0\0\1"
                                   "\0\0\0\0\0\x40\x10\x60"
                                   "\1\2\0\0\3\4";
    struct mt_histogram histogram;
    mt_histogram_init(&histogram, MT_HISTOGRAM_VMON);
    histogram.text_address = 0x401060;
    histogram.outside = 5;
    mt_histogram_add(&histogram, 0x305, 0x102);
    assert_encodes_as(&histogram, expected, sizeof expected - 1);
}

struct __attribute__((packed)) hpm_file {
    int32_t magic, version;
    char event[128];
    int32_t threshold, entries, text_size;
    int64_t text_address;
    int32_t bin, hits, outside, names, name_hits, name_size;
    char name[5];
};
static const struct hpm_file example = {0x13571357, 1, "cycles", 99, 1, 512, 0x1060,
                                        33,         8, 3,        1,  3, 5,   "libm"};

TEST(hpm_histogram_has_the_layout_of_mpitrace)
{
    struct mt_histogram histogram;
    assert_int_equal(mt_histogram_decode(&histogram, &example, sizeof example), MT_DECODE_OK);
    assert_string_equal(histogram.event, "cycles");
    assert_true(histogram.threshold == 99 && histogram.text_size == 512 && histogram.outside == 3);
    assert_int_equal(hits_at(&histogram.bins, 33), 8);
    assert_int_equal(hits_at(&histogram.others, mt_texts_add(&histogram.names, "libm")), 3);
    assert_encodes_as(&histogram, &example, sizeof example);
}

TEST(impossible_values_are_damage)
{
    struct hpm_file files[] = {example, example, example, example, example};
    files[0].bin = example.text_size;
    files[1].hits = -1;
    files[2].name[4] = '!';
    files[3].version = 2;
    memset(files[4].event, 'x', sizeof example.event);
    for (size_t i = 0; i < MT_LENGTH(files); i++)
        assert_int_equal(status_of(&files[i], sizeof example), MT_DECODE_DAMAGED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_formats_keep_every_hit),
        cmocka_unit_test(a_file_that_is_too_short_or_too_long_is_refused),
        cmocka_unit_test(vmon_out_has_the_layout_of_mpitrace),
        cmocka_unit_test(hpm_histogram_has_the_layout_of_mpitrace),
        cmocka_unit_test(impossible_values_are_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
