/* The tables behind data objects. */
#include "base/random.h"
#include "runtime/objects/blocks.h"
#include "runtime/objects/choice.h"
#include "runtime/objects/label.h"
#include "runtime/objects/share_out.h"
#include "unit.h"

#include <math.h>

enum { SPACE = 200 };

static struct mt_range range_of(uintptr_t low, uintptr_t high, void *value)
{
    return (struct mt_range){.low = low,
                             .high = high,
                             .value = value,
                             .weight = MT_WEIGHT_ONE,
                             .counted = MT_WEIGHT_ONE};
}

static void add_block(uintptr_t low, size_t size, mt_place place)
{
    struct mt_object *object = mt_object_intern(&(struct mt_object){.places = {place}});
    assert_true(mt_block_add(MT_BLOCKS_WHOLE, range_of(low, low + size, object)));
}

TEST(ranges_agree_with_a_value_for_each_address)
{
    struct mt_ranges ranges = {.capacity = SPACE};
    void *values[SPACE] = {0};
    uint64_t random = 4;
    for (int round = 0; round < 2000; round++) {
        uintptr_t low = mt_random(&random) % SPACE, length = mt_random(&random) % 30;
        struct mt_range range =
            range_of(low, MT_MIN(low + length, SPACE), (void *)(mt_random(&random) % 4));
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
    int old, new;
    struct mt_ranges ranges = {.capacity = 2};
    assert_true(mt_ranges_set(&ranges, range_of(0, 10, &old)));
    assert_true(mt_ranges_set(&ranges, range_of(20, 30, &old)));
    assert_false(mt_ranges_set(&ranges, range_of(5, 15, &new)));
    assert_null(mt_ranges_find(&ranges, 7).value);
    assert_ptr_equal(mt_ranges_find(&ranges, 4).value, &old);
}

/* A search gives up at a depth of 256, which a tree that is not balanced would pass. */
TEST(many_ranges_in_order_of_address_are_all_found)
{
    enum { COUNT = 50000 };
    struct mt_ranges ranges = {.capacity = COUNT};
    for (uintptr_t i = 1; i <= COUNT; i++)
        assert_true(mt_ranges_set(&ranges, range_of(16 * i, 16 * i + 8, (void *)i)));
    mt_ranges_cut(&ranges, 0, 8UL * COUNT + 16, UINT64_MAX);
    for (uintptr_t i = 1; i <= COUNT; i++)
        assert_ptr_equal(mt_ranges_find(&ranges, 16 * i).value, i > COUNT / 2 ? (void *)i : NULL);
}

TEST(a_cut_spares_what_another_thread_has_obtained_meanwhile)
{
    int old, new;
    struct mt_ranges ranges = {.capacity = 4};
    mt_ranges_set(&ranges, range_of(0, 100, &old));
    uint64_t newest = mt_ranges_serial;
    mt_ranges_set(&ranges, range_of(40, 60, &new));
    mt_ranges_cut(&ranges, 0, 100, newest);
    assert_int_equal(ranges.count, 1);
    assert_ptr_equal(mt_ranges_find(&ranges, 50).value, &new);
}

/* The sizes repeat with a period that divides the first strata, which a fixed step would follow. */
TEST(blocks_that_are_sampled_by_bytes_give_each_line_its_bytes)
{
    enum { ROUNDS = 200000 };
    static const size_t sizes[] = {16, 240, 768, 3072};
    for (uint64_t seed = 1; seed <= 5; seed++) {
        struct mt_byte_sampler sampler = {.random = seed};
        uint64_t estimates[MT_LENGTH(sizes)] = {0}, chosen = 0, total = 0;
        for (size_t i = 0; i < ROUNDS * MT_LENGTH(sizes); i++) {
            sampler.countdown -= (int64_t)sizes[i % MT_LENGTH(sizes)];
            uint64_t bytes = sampler.countdown > 0 ? 0 : mt_byte_sampler_draw(&sampler, total);
            estimates[i % MT_LENGTH(sizes)] += bytes;
            chosen += bytes > 0;
            total += bytes;
        }
        assert_in_range(total, 0.999 * ROUNDS * 4096, 1.001 * ROUNDS * 4096);
        assert_in_range(chosen, 4096, 12000);
        for (size_t i = 0; i < MT_LENGTH(sizes); i++) {
            double truth = (double)(ROUNDS * sizes[i]), error = 4 * sqrt(truth * (200 << 10));
            assert_true(fabs((double)estimates[i] - truth) < error);
        }
    }
}

/* Offers a source `count` blocks, `gap_ns` apart, of which each costs 1 us to follow. Returns how
 * many were chosen, and sets how many those stand for. */
static uint64_t offer_blocks(uint64_t count, uint64_t gap_ns, bool freed, double *estimate)
{
    struct mt_block_source source = {0};
    struct mt_heap_allowance allowance = {0};
    uint64_t chosen = 0;
    *estimate = 0;
    for (uint64_t i = 1; i <= count; i++) {
        mt_source_relax(&source, &allowance, i * gap_ns);
        if (!mt_source_chooses(&source, 7))
            continue;
        chosen++;
        *estimate += 1 << (source.crowd_shift + source.haste_shift);
        mt_source_adapt(
            &source, &(struct mt_byte_sampler){0}, &allowance,
            &(struct mt_followed){.size = 4096,
                                  .drawn_bytes = 4096,
                                  .object_bytes = freed ? 4096 : 4096 * (uint64_t)*estimate,
                                  .frees = freed ? chosen : 0,
                                  .now_ns = i * gap_ns,
                                  .cost_ns = 1000});
    }
    return chosen;
}

TEST(following_costs_little_however_many_blocks_there_are)
{
    double estimate;
    assert_int_equal(offer_blocks(1000, 50, false, &estimate), 1000);
    assert_int_equal(offer_blocks(10000, 500000, true, &estimate), 10000);
    assert_in_range(offer_blocks(2000000, 50, false, &estimate), 1024, 8000);
    assert_in_range(estimate, 1980000, 2020000);
    /* In 2 s, the allowance is 4 ms and 0.4%. */
    assert_in_range(offer_blocks(4000000, 500, true, &estimate), 4000, 13000);
    assert_in_range(estimate, 3600000, 4400000);
}

TEST(a_large_part_of_the_heap_is_sampled_finely_even_in_debt)
{
    struct mt_block_source source = {.haste_shift = 9};
    struct mt_byte_sampler sampler = {.passed_bytes = 1UL << 40};
    struct mt_heap_allowance allowance = {.paid_until_ns = UINT64_MAX / 2};
    struct mt_followed pool = {.size = 100,
                               .drawn_bytes = 128 << 10,
                               .object_bytes = 20 << 20,
                               .heap_bytes = 30 << 20,
                               .frees = 1000};
    mt_source_adapt(&source, &sampler, &allowance, &pool);
    assert_int_equal(source.crowd_shift + source.haste_shift, 0);
    mt_byte_sampler_draw(&sampler, pool.heap_bytes);
    assert_int_equal(sampler.stratum, 16 << 10);
    pool.object_bytes = pool.drawn_bytes;
    mt_source_adapt(&source, &sampler, &allowance, &pool);
    assert_int_equal(source.haste_shift, 1);
}

TEST(sharing_out_keeps_every_sum_and_leaves_other_rows_alone)
{
    struct mt_profile profile;
    mt_profile_init(&profile);
    mt_text app = mt_profile_text(&profile, "app"), a = mt_profile_text(&profile, "a");
    mt_text b = mt_profile_text(&profile, "b");
    for (uint64_t offset = 1; offset <= 3; offset++) {
        MT_PROFILE_ADD(&profile, memory, app, offset, .locality.accesses = 100);
        MT_PROFILE_ADD(&profile, latency, .module = app, .offset = offset, .samples = 7);
    }
    MT_PROFILE_ADD(&profile, memory, app, 1, a, .locality.accesses = 5);
    struct mt_object_share shares[] = {{app, 2, a, 0.5}, {app, 1, a, 0.3}, {app, 1, b, 0.7}};
    mt_share_out(&profile, shares, MT_LENGTH(shares));

    assert_null(MT_PROFILE_FIND(&profile, memory, .module = app, .offset = 1));
    const struct {
        uint64_t offset, object;
        double accesses;
    } expected[] = {{1, a, 35}, {1, b, 70}, {2, a, 50}, {2, 0, 50}, {3, 0, 100}};
    assert_int_equal(MT_ROW_COUNT(&profile, memory), MT_LENGTH(expected));
    for (size_t i = 0; i < MT_LENGTH(expected); i++) {
        const struct mt_memory_row *row =
            MT_PROFILE_FIND(&profile, memory, .module = app, .offset = expected[i].offset,
                            .object = expected[i].object);
        assert_true(row && fabs(row->locality.accesses - expected[i].accesses) < 1e-9);
    }
    uint64_t samples = 0;
    MT_EACH_ROW(row, &profile, latency)
        samples += row->samples;
    assert_int_equal(samples, 21);
    mt_profile_free(&profile);
}

TEST(a_merge_in_any_order_keeps_the_values_of_the_rank_with_the_highest_peak)
{
    enum { RANKS = 6, PATHS = 5 };
    uint64_t random = 6;
    for (int round = 0; round < 200; round++) {
        struct mt_profile profile;
        mt_profile_init(&profile);
        uint64_t values[RANKS][PATHS] = {0}, peaks[RANKS], top = 0;
        for (uint64_t i = 0, first = mt_random(&random) % RANKS; i < RANKS; i++) {
            uint64_t rank = (first + i) % RANKS;
            peaks[rank] = (1 + mt_random(&random) % 4) << mt_random(&random) % 3 * 20;
            for (mt_text path = 0; path < PATHS; path += 1 + mt_random(&random) % 2) {
                struct mt_heap_path_row row = {.path = path};
                values[rank][path] = mt_random(&random) >> 16;
                mt_top_rank_put(row.peak_bytes, mt_top_rank_tag(peaks[rank], rank),
                                values[rank][path]);
                mt_profile_add(&profile, MT_TABLE_heap_path, &row);
            }
        }
        for (uint64_t rank = 1; rank < RANKS; rank++)
            top = peaks[rank] > peaks[top] ? rank : top;
        MT_EACH_ROW(row, &profile, heap_path)
            assert_int_equal(mt_top_rank_get(row->peak_bytes, mt_top_rank_tag(peaks[top], top)),
                             values[top][row->path]);
        mt_profile_free(&profile);
    }
}

/* These blocks all share one counter. */
TEST(the_quick_test_in_free_never_misses_a_block)
{
    const uintptr_t apart = (uintptr_t)MT_START_COUNTERS * MT_START_ALIGNMENT;
    bool alive[8] = {false};
    uint64_t random = 5;
    for (int round = 0; round < 500; round++) {
        size_t chosen = mt_random(&random) % MT_LENGTH(alive);
        uintptr_t low = (chosen + 1) * apart;
        alive[chosen] = !alive[chosen];
        if (alive[chosen])
            add_block(low, 4096, chosen);
        else
            mt_blocks_remove(low, low + 4096, UINT64_MAX);
        for (size_t i = 0; i < MT_LENGTH(alive); i++)
            assert_true(!alive[i] || mt_block_may_start((i + 1) * apart));
    }
    mt_blocks_remove(0, 16 * apart, UINT64_MAX);
    assert_false(mt_block_may_start(apart));
}

TEST(a_named_array_covers_part_of_its_block_until_that_is_freed)
{
    struct mt_shape shape = {0x11000, 8, 2, {16, 4, 1}};
    struct mt_object_span span;
    size_t indices[MT_INDICES];
    add_block(0x10000, 0x4000, 99);
    assert_true(mt_array_add("grid", &shape));
    struct mt_label block = mt_label_find(0x10008, &span), array = mt_label_find(0x11108, NULL);
    assert_null(block.array);
    assert_int_equal(span.high, shape.base);
    assert_string_equal(array.array->name, "grid");
    assert_true(block.object && array.object && block.object != array.object);
    mt_shape_index(&shape, 0x11108, indices);
    assert_true(indices[0] == 1 && indices[1] == 2 && indices[2] == 0);

    unsigned generation = mt_objects_generation;
    mt_blocks_remove(0x10000, 0x14000, UINT64_MAX);
    assert_int_not_equal(mt_objects_generation, generation);
    assert_int_equal(mt_label_find(0x11108, NULL).object, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranges_agree_with_a_value_for_each_address),
        cmocka_unit_test(a_full_table_leaves_a_gap_and_never_a_stale_value),
        cmocka_unit_test(many_ranges_in_order_of_address_are_all_found),
        cmocka_unit_test(a_cut_spares_what_another_thread_has_obtained_meanwhile),
        cmocka_unit_test(blocks_that_are_sampled_by_bytes_give_each_line_its_bytes),
        cmocka_unit_test(following_costs_little_however_many_blocks_there_are),
        cmocka_unit_test(a_large_part_of_the_heap_is_sampled_finely_even_in_debt),
        cmocka_unit_test(sharing_out_keeps_every_sum_and_leaves_other_rows_alone),
        cmocka_unit_test(a_merge_in_any_order_keeps_the_values_of_the_rank_with_the_highest_peak),
        cmocka_unit_test(the_quick_test_in_free_never_misses_a_block),
        cmocka_unit_test(a_named_array_covers_part_of_its_block_until_that_is_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
