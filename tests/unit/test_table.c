#include "unit.h"

#include "base/random.h"
#include "base/texts.h"

struct row {
    uint64_t key, value;
};

TEST(rows_keep_their_values_and_order_as_the_table_grows)
{
    struct mt_table table = MT_TABLE_OF(struct row, value, 0);
    for (uint64_t pass = 0; pass < 2; pass++)
        for (uint64_t i = 0; i < 50000; i++)
            ((struct row *)mt_table_get(&table, &(uint64_t){mt_hash(i)}))->value += i;
    assert_int_equal(table.count, 50000);
    for (uint64_t i = 0; i < 50000; i++)
        assert_int_equal(((struct row *)mt_table_at(&table, i))->value, 2 * i);
    mt_table_free(&table);
}

TEST(a_full_table_refuses_new_keys_and_still_finds_old_ones)
{
    struct mt_table table = MT_TABLE_OF(struct row, value, 3);
    void *first = mt_table_get(&table, &(uint64_t){0});
    assert_non_null(mt_table_get(&table, &(uint64_t){1}));
    assert_non_null(mt_table_get(&table, &(uint64_t){2}));
    assert_null(mt_table_get(&table, &(uint64_t){3}));
    assert_ptr_equal(mt_table_get(&table, &(uint64_t){0}), first);
    mt_table_clear(&table);
    assert_null(mt_table_find(&table, &(uint64_t){0}));
    mt_table_free(&table);
}

TEST(equal_strings_have_one_number)
{
    struct mt_texts texts = {0};
    mt_text a = mt_texts_add(&texts, "a"), b = mt_texts_add(&texts, "b");
    assert_int_equal(mt_texts_add(&texts, ""), 0);
    assert_int_equal(mt_texts_add(&texts, "a"), a);
    assert_string_equal(mt_texts_get(&texts, b), "b");
    mt_texts_free(&texts);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_keep_their_values_and_order_as_the_table_grows),
        cmocka_unit_test(a_full_table_refuses_new_keys_and_still_finds_old_ones),
        cmocka_unit_test(equal_strings_have_one_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
