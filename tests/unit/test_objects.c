/* The tables behind data objects. */
#include "base/random.h"
#include "runtime/objects/blocks.h"
#include "runtime/objects/label.h"
#include "unit.h"

enum { SPACE = 200 };

TEST(ranges_agree_with_a_value_for_each_address)
{
    struct mt_range storage[SPACE];
    struct mt_ranges ranges = {storage, SPACE, .count = 0};
    void *values[SPACE] = {0};
    uint64_t random = 4;
    for (int round = 0; round < 2000; round++) {
        uintptr_t low = mt_random(&random) % SPACE, length = mt_random(&random) % 30;
        struct mt_range range = {low, MT_MIN(low + length, SPACE),
                                 (void *)(mt_random(&random) % 4)};
        assert_true(mt_ranges_set(&ranges, range));
        for (uintptr_t at = range.low; at < range.high; at++)
            values[at] = range.value;
        uintptr_t probe = mt_random(&random) % SPACE;
        struct mt_range found = mt_ranges_find(&ranges, probe);
        assert_in_range(probe, found.low, found.high - 1);
        for (uintptr_t at = found.low; at < MT_MIN(found.high, SPACE); at++)
            assert_ptr_equal(values[at], found.value);
    }
}

TEST(a_full_table_leaves_a_gap_and_never_a_stale_value)
{
    struct mt_range storage[2];
    struct mt_ranges ranges = {storage, 2, .count = 0};
    assert_true(mt_ranges_set(&ranges, (struct mt_range){0, 10, storage}));
    assert_true(mt_ranges_set(&ranges, (struct mt_range){20, 30, storage}));
    assert_false(mt_ranges_set(&ranges, (struct mt_range){5, 15, &ranges}));
    assert_null(mt_ranges_find(&ranges, 7).value);
    assert_ptr_equal(mt_ranges_find(&ranges, 4).value, storage);
}

/* These blocks all fall in one slot of the filter. */
TEST(the_quick_test_in_free_never_misses_a_block)
{
    const uintptr_t apart = (uintptr_t)MT_START_SLOTS * MT_ONE_START;
    bool alive[8] = {false};
    uint64_t random = 5;
    for (int round = 0; round < 500; round++) {
        size_t chosen = mt_random(&random) % MT_LENGTH(alive);
        uintptr_t low = (chosen + 1) * (apart + 16);
        alive[chosen] = !alive[chosen];
        if (alive[chosen])
            mt_block_add(low, 4096, &(struct mt_object){.places = {chosen}});
        else
            mt_block_remove(low, 4096);
        for (size_t i = 0; i < MT_LENGTH(alive); i++)
            assert_true(!alive[i] || mt_block_may_start((i + 1) * (apart + 16)));
    }
    mt_block_remove(0, 16 * apart);
    assert_false(mt_block_may_start(apart + 16));
}

TEST(a_named_array_covers_part_of_its_block_until_that_is_freed)
{
    struct mt_shape shape = {0x11000, 8, 2, {16, 4, 1}};
    struct mt_object_span span;
    size_t indices[MT_INDICES];
    mt_block_add(0x10000, 0x4000, &(struct mt_object){.places = {99}});
    assert_true(mt_array_add("grid", &shape));
    struct mt_label block = mt_label_find(0x10008, &span), array = mt_label_find(0x11108, NULL);
    assert_null(block.array);
    assert_int_equal(span.high, shape.base);
    assert_string_equal(array.array->name, "grid");
    assert_true(block.object && array.object && block.object != array.object);
    mt_shape_index(&shape, 0x11108, indices);
    assert_true(indices[0] == 1 && indices[1] == 2 && indices[2] == 0);

    unsigned generation = mt_objects_generation;
    mt_block_remove(0x10000, 0x4000);
    assert_int_not_equal(mt_objects_generation, generation);
    assert_int_equal(mt_label_find(0x11108, NULL).object, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_agree_with_a_value_for_each_address),
        cmocka_unit_test(a_full_table_leaves_a_gap_and_never_a_stale_value),
        cmocka_unit_test(the_quick_test_in_free_never_misses_a_block),
        cmocka_unit_test(a_named_array_covers_part_of_its_block_until_that_is_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
