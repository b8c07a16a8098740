/* Properties of the data file's format and of the merge. */
#include "random_profile.h"
#include "unit.h"

#include "profile/codec.h"

#include <math.h>
#include <string.h>

enum { SEEDS = 40, ROWS = 12 };

/* Equal for equal contents, whatever the order of the rows and the numbers of the texts. It shares
 * no code with the merge. */
static uint64_t digest(const struct mt_profile *profile)
{
    uint64_t sum = profile->failed;
    for (size_t t = 0; t < MT_TABLE_COUNT; t++)
        for (size_t r = 0; r < profile->tables[t].count; r++) {
            const union mt_value *value = mt_table_at(&profile->tables[t], r);
            uint64_t hash = t + 1;
            for (size_t c = 0; c < mt_schemas[t].column_count; c++)
                for (size_t i = 0; i < mt_schemas[t].columns[c].count; i++, value++) {
                    const char *text = mt_profile_string(profile, value->integer);
                    hash = mt_hash(hash + (mt_column_is_text(mt_schemas[t].columns[c].kind)
                                               ? mt_hash_bytes(text, strlen(text))
                                               : value->integer));
                }
            sum += hash;
        }
    return sum;
}

static uint64_t digest_and_free(struct mt_profile *profile)
{
    uint64_t result = digest(profile);
    mt_profile_free(profile);
    return result;
}

static struct mt_buffer random_file(uint64_t seed, unsigned rows)
{
    struct mt_profile profile;
    struct mt_buffer file = {0};
    random_profile(&profile, seed, rows);
    mt_profile_encode(&profile, &file);
    mt_profile_free(&profile);
    return file;
}

static enum mt_decode_status status_of(const void *bytes, size_t size)
{
    struct mt_profile profile;
    mt_profile_init(&profile);
    enum mt_decode_status status = mt_profile_decode(&profile, bytes, size);
    mt_profile_free(&profile);
    return status;
}

static void merge_random(struct mt_profile *into, uint64_t seed)
{
    struct mt_profile from;
    random_profile(&from, seed, ROWS);
    mt_profile_merge(into, &from);
    mt_profile_free(&from);
}

TEST(a_file_gives_back_its_profile)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct mt_profile original, decoded;
        struct mt_buffer file = {0};
        random_profile(&original, seed, ROWS);
        original.failed = seed % 2;
        mt_profile_encode(&original, &file);
        mt_profile_init(&decoded);
        assert_int_equal(mt_profile_decode(&decoded, file.bytes, file.size), MT_DECODE_OK);
        assert_int_equal(digest_and_free(&decoded), digest_and_free(&original));
        mt_buffer_free(&file);
    }
}

TEST(a_figure_that_is_not_finite_costs_only_itself)
{
    struct mt_profile profile, read;
    struct mt_buffer bytes = {0};
    mt_profile_init(&profile);
    mt_profile_init(&read);
    MT_PROFILE_ADD(&profile, rank, .elapsed_s = 2, .user_s = NAN, .system_s = INFINITY);
    mt_profile_encode(&profile, &bytes);
    assert_int_equal(mt_profile_decode(&read, bytes.bytes, bytes.size), MT_DECODE_OK);
    const struct mt_rank_row *rank = MT_ROWS(&read, rank);
    assert_true(rank->elapsed_s == 2 && rank->user_s == 0 && rank->system_s == 0);
    mt_buffer_free(&bytes);
    mt_profile_free(&read);
    mt_profile_free(&profile);
}

TEST(every_prefix_of_a_file_is_truncated)
{
    struct mt_buffer file = random_file(1, 2);
    for (size_t size = 0; size < file.size; size++)
        assert_int_equal(status_of(file.bytes, size), MT_DECODE_TRUNCATED);
    mt_buffer_append(&file, "", 1);
    assert_int_equal(status_of(file.bytes, file.size), MT_DECODE_DAMAGED);
    mt_buffer_free(&file);
}

TEST(a_flipped_bit_is_noticed_wherever_it_is)
{
    struct mt_buffer file = random_file(2, 1);
    for (size_t at = 0; at < file.size; at++) {
        uint8_t bit = (uint8_t)(1 << mt_hash(at) % 8);
        file.bytes[at] ^= bit;
        enum mt_decode_status status = status_of(file.bytes, file.size);
        assert_int_not_equal(status, MT_DECODE_OK);
        assert_true((status == MT_DECODE_FOREIGN) == (at < MT_FILE_MAGIC_SIZE));
        file.bytes[at] ^= bit;
    }
    file.bytes[MT_FILE_MAGIC_SIZE]++;
    assert_int_equal(status_of(file.bytes, file.size), MT_DECODE_NEWER);
    mt_buffer_free(&file);
}

TEST(merging_is_commutative_and_associative)
{
    for (uint64_t a = 0; a < SEEDS; a++) {
        uint64_t b = a + 1000, c = a + 2000;
        struct mt_profile left_first, right_first, reversed, right;
        random_profile(&left_first, a, ROWS);
        merge_random(&left_first, b);
        merge_random(&left_first, c);

        random_profile(&right, b, ROWS);
        merge_random(&right, c);
        random_profile(&right_first, a, ROWS);
        mt_profile_merge(&right_first, &right);

        random_profile(&reversed, c, ROWS);
        merge_random(&reversed, b);
        merge_random(&reversed, a);

        uint64_t expected = digest_and_free(&left_first);
        assert_int_equal(digest_and_free(&right_first), expected);
        assert_int_equal(digest_and_free(&reversed), expected);
        assert_int_not_equal(digest_and_free(&right), expected);
    }
}

TEST(decoding_into_a_profile_is_a_merge)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct mt_profile merged, decoded;
        struct mt_buffer file = random_file(seed + 1000, ROWS);
        random_profile(&merged, seed, ROWS);
        merge_random(&merged, seed + 1000);
        random_profile(&decoded, seed, ROWS);
        assert_int_equal(mt_profile_decode(&decoded, file.bytes, file.size), MT_DECODE_OK);
        assert_int_equal(digest_and_free(&decoded), digest_and_free(&merged));
        mt_buffer_free(&file);
    }
}

TEST(each_kind_of_column_merges_by_its_own_rule)
{
    struct mt_profile profile;
    mt_profile_init(&profile);
    MT_PROFILE_ADD(&profile, region, .calls = 2, .min_s = 3, .total_s = 3, .max_s = 3);
    MT_PROFILE_ADD(&profile, region, .calls = 5, .min_s = 1, .total_s = 1, .max_s = 1);
    MT_PROFILE_ADD(&profile, job, .size = 4, .started = 9, .id = mt_profile_text(&profile, "b"));
    MT_PROFILE_ADD(&profile, job, .size = 2, .started = 7, .id = mt_profile_text(&profile, "a"));
    MT_PROFILE_ADD(&profile, job, .started = 8);
    const struct mt_region_row *region = MT_ROWS(&profile, region);
    const struct mt_job_row *job = mt_profile_job(&profile);
    assert_true(region->calls == 7 && region->min_s == 1 && region->total_s == 4);
    assert_true(region->max_s == 3 && job->size == 4 && job->started == 7);
    assert_string_equal(mt_profile_string(&profile, job->id), "a");
    mt_profile_free(&profile);
}

/* Bodies as another version might write them. Each has one text, "x", and then its tables: a name,
 * the number of columns, the name, kind and length of each, the number of rows, and the values. */
// clang-format off
#define BODY(...) (const uint8_t[]){0, 1, 'x', 0, __VA_ARGS__}, 4 + sizeof((uint8_t[]){__VA_ARGS__})
#define CACHE 'c', 'a', 'c', 'h', 'e', 0
#define LEVEL 'l', 'e', 'v', 'e', 'l', 0, MT_COLUMN_KEY, 1
#define BYTES(kind, length) 'b', 'y', 't', 'e', 's', 0, kind, length

TEST(unknown_tables_and_columns_are_passed_over)
{
    struct mt_profile profile;
    mt_profile_init(&profile);
    assert_int_equal(mt_profile_decode_body(&profile, BODY(
        'n', 'e', 'w', 0, 1, 't', 0, MT_COLUMN_TEXT, 1, /* rows: */ 2, 1, 0,
        CACHE, 3, BYTES(MT_COLUMN_HIGHEST, 2), 'n', 'e', 'w', 0, MT_COLUMN_COUNT, 3, LEVEL,
        /* rows: */ 1, 64, 65, 0, 2, 3)), MT_DECODE_OK);
    assert_int_equal(MT_ROW_COUNT(&profile, cache), 1);
    assert_int_equal(MT_ROWS(&profile, cache)->level, 3);
    assert_int_equal(MT_ROWS(&profile, cache)->bytes, 64);
    assert_int_equal(MT_ROWS(&profile, cache)->cpus, 0);
    mt_profile_free(&profile);
}

static void assert_damaged(const uint8_t *body, size_t size)
{
    struct mt_profile profile;
    mt_profile_init(&profile);
    assert_int_equal(mt_profile_decode_body(&profile, body, size), MT_DECODE_DAMAGED);
    mt_profile_free(&profile);
}

TEST(contradictions_in_a_body_are_damage)
{
    assert_damaged(BODY(CACHE, 1, BYTES(MT_COLUMN_TEXT, 1), 1, 1));       /* another kind */
    assert_damaged(BODY(CACHE, 1, BYTES(MT_COLUMN_HIGHEST, 2), 1, 0, 2)); /* too many zeros */
    assert_damaged(BODY(CACHE, 1, LEVEL, 100, 1));                        /* too few rows */
    assert_damaged(BODY('n', 0, 1, 't', 0, MT_COLUMN_TEXT, 1, 1, 2));     /* no such text */
    assert_damaged(BODY('n', 0, 1, 'r', 0, MT_COLUMN_TOTAL, 1, 1, 0xff, 0xe0, 0x03)); /* infinity */
}
// clang-format on

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_gives_back_its_profile),
        cmocka_unit_test(a_figure_that_is_not_finite_costs_only_itself),
        cmocka_unit_test(every_prefix_of_a_file_is_truncated),
        cmocka_unit_test(a_flipped_bit_is_noticed_wherever_it_is),
        cmocka_unit_test(merging_is_commutative_and_associative),
        cmocka_unit_test(decoding_into_a_profile_is_a_merge),
        cmocka_unit_test(each_kind_of_column_merges_by_its_own_rule),
        cmocka_unit_test(unknown_tables_and_columns_are_passed_over),
        cmocka_unit_test(contradictions_in_a_body_are_damage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
