/* Address sets, the interval tree and the zoom, against plain counting. */
#include "base/random.h"
#include "tools/analyze/tree.h"
#include "tools/analyze/zoom.h"
#include "unit.h"

#include <stdlib.h>

enum { ADDRESSES = 300, LONGEST = 700 };

TEST(an_address_is_shared_out_between_its_classes)
{
    struct mt_address_set set = {.limit = 100};
    for (int i = 0; i < 3; i++)
        mt_address_set_add(&set, 0, MT_PATTERN_STRIDED);
    mt_address_set_add(&set, 0, MT_PATTERN_INDIRECT);
    mt_address_set_add(&set, 8, MT_PATTERNS);
    struct mt_footprint footprint = mt_address_set_measure(&set);
    assert_near(footprint.all, 2, 0);
    assert_near(footprint.parts[MT_STRIDED_PART], 0.75, 1e-9);
    assert_near(footprint.parts[MT_INDIRECT_PART], 0.25, 1e-9);
    assert_near(footprint.parts[MT_UNKNOWN_PART], 1, 1e-9);
    assert_false(footprint.estimated);
    mt_address_set_free(&set);
}

TEST(a_large_set_is_estimated_within_its_limit_and_alike_however_it_is_split)
{
    enum { LIMIT = 4096, DISTINCT = 100000 };
    struct mt_address_set whole = {.limit = LIMIT}, halves[2] = {whole, whole};
    uint64_t random = 2;
    for (uint64_t i = 0; i < 2 * DISTINCT; i++) {
        enum mt_pattern pattern = i % 4 ? MT_PATTERN_STRIDED : MT_PATTERN_INDIRECT;
        mt_address_set_add(&whole, 8 * (i % DISTINCT), pattern);
        mt_address_set_add(&halves[mt_random(&random) % 5 == 0], 8 * (i % DISTINCT), pattern);
        assert_true(whole.capacity <= 3 * LIMIT);
    }
    mt_address_set_absorb(&halves[1], &halves[0]);
    struct mt_footprint footprint = mt_address_set_measure(&whole);
    assert_true(footprint.estimated);
    assert_near(footprint.all / DISTINCT, 1, 3 / sqrt(LIMIT));
    assert_near(footprint.parts[MT_INDIRECT_PART] / footprint.all, 0.25, 0.03);
    assert_near(mt_address_set_measure(&halves[1]).all, footprint.all, 0);
    mt_address_set_free(&whole);
    mt_address_set_free(&halves[1]);
}

struct model {
    uint64_t addresses[8 * LONGEST];
    struct mt_span_level levels[MT_TREE_LEVELS];
};

static void count_span(struct model *model, size_t first, size_t end)
{
    bool seen[ADDRESSES] = {false};
    unsigned number = MT_FIRST_LEVEL;
    while (end - first > (size_t)1 << number)
        number++;
    struct mt_span_level *level = &model->levels[number];
    level->nodes++;
    level->accesses += end - first;
    for (size_t i = first; i < end; i++) {
        level->footprint.all += !seen[model->addresses[i]];
        seen[model->addresses[i]] = true;
    }
}

/* Round after round, every two neighbours get a parent, and so does an odd one at the end. */
static void count_parents(struct model *model, const size_t *bounds, size_t count)
{
    for (size_t width = 2; width / 2 < count; width *= 2)
        for (size_t i = 0; i < count; i += width)
            count_span(model, bounds[i], bounds[MT_MIN(i + width, count)]);
}

static void count_sample(struct model *model, size_t first, size_t end)
{
    size_t bounds[LONGEST], leaves = 0;
    for (bounds[0] = first; bounds[leaves] < end; leaves++) {
        bounds[leaves + 1] = MT_MIN(bounds[leaves] + 8, end);
        count_span(model, bounds[leaves], bounds[leaves + 1]);
    }
    count_parents(model, bounds, leaves);
}

TEST(the_streamed_tree_equals_one_built_level_by_level)
{
    uint64_t random = 3;
    for (int round = 0; round < 60; round++) {
        struct model model = {0};
        struct mt_tree tree = {0};
        size_t samples = 1 + mt_random(&random) % 8, bounds[9] = {0};
        for (size_t s = 0; s < samples; s++) {
            bounds[s + 1] = bounds[s] + 1 + mt_random(&random) % LONGEST;
            for (size_t i = bounds[s]; i < bounds[s + 1]; i++) {
                model.addresses[i] = mt_random(&random) % ADDRESSES;
                mt_tree_add(&tree, model.addresses[i], MT_PATTERN_STRIDED);
            }
            mt_tree_end_sample(&tree);
            count_sample(&model, bounds[s], bounds[s + 1]);
        }
        mt_tree_end_thread(&tree);
        count_parents(&model, bounds, samples);
        for (size_t k = 0; k < MT_TREE_LEVELS; k++) {
            assert_int_equal(tree.levels[k].nodes, model.levels[k].nodes);
            assert_int_equal(tree.levels[k].accesses, model.levels[k].accesses);
            assert_near(tree.levels[k].footprint.all, model.levels[k].footprint.all, 0);
        }
    }
}

TEST(constant_accesses_lengthen_a_span_but_add_no_footprint)
{
    struct mt_tree tree = {0};
    for (uint64_t i = 0; i < 8; i++) {
        mt_tree_add_constants(&tree, 3);
        mt_tree_add(&tree, i, MT_PATTERN_INDIRECT);
    }
    mt_tree_end_thread(&tree);
    assert_int_equal(tree.levels[5].constants, 24);
    assert_near(tree.levels[5].footprint.all, 8, 0);
    assert_int_equal(mt_tree_sample_level(&tree), 5);
}

TEST(the_zoom_finds_a_hot_page_in_a_large_array)
{
    const uint64_t array = 1 << 30, size = 48 << 20, page = array + (20 << 20), far = 64 * array;
    struct mt_heat heat;
    mt_heat_init(&heat);
    for (uint64_t at = 0; at < size; at += 128) {
        mt_heat_add(&heat, array + at);
        mt_heat_add(&heat, page + at % 4096);
    }
    mt_heat_add(&heat, far);
    assert_true(heat.shift > 6);
    size_t count;
    struct mt_hot_range *ranges = mt_zoom(&heat, 16384, &count);
    assert_int_equal(ranges[0].first, array);
    assert_int_equal(ranges[0].last, array + size - 1);
    uint64_t narrowest = size;
    for (size_t i = 1; i < count; i++) {
        assert_in_range(ranges[i].depth, 1, ranges[i - 1].depth + 1);
        if (ranges[i].first <= page && page <= ranges[i].last)
            narrowest = ranges[i].last - ranges[i].first + 1;
    }
    assert_in_range(narrowest, 4096, 16384);
    free(ranges);
}

TEST(the_zoom_covers_both_ends_of_the_address_space)
{
    struct mt_heat heat;
    size_t count;
    mt_heat_init(&heat);
    mt_heat_add(&heat, 0);
    mt_heat_add(&heat, UINT64_MAX);
    struct mt_hot_range *ranges = mt_zoom(&heat, 64, &count);
    assert_int_equal(count, 2);
    assert_int_equal(ranges[0].last, 63);
    assert_int_equal(ranges[1].last, UINT64_MAX);
    free(ranges);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_is_shared_out_between_its_classes),
        cmocka_unit_test(a_large_set_is_estimated_within_its_limit_and_alike_however_it_is_split),
        cmocka_unit_test(the_streamed_tree_equals_one_built_level_by_level),
        cmocka_unit_test(constant_accesses_lengthen_a_span_but_add_no_footprint),
        cmocka_unit_test(the_zoom_finds_a_hot_page_in_a_large_array),
        cmocka_unit_test(the_zoom_covers_both_ends_of_the_address_space),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
