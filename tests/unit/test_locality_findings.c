/* Each rule of the locality findings, on made-up profiles on either side of it. The machine is the
 * assumed one. tests/e2e/loops.bats runs real programs. */
#include "base/random.h"
#include "findings_job.h"

#include <stdlib.h>

static struct mt_locality stream(double distance)
{
    return made_up_locality(MT_PATTERN_STRIDED, 0.125, distance, 1);
}

static void expect_of_loop(int64_t stride, struct mt_locality memory, const char *expected)
{
    start_job(1);
    make_up_loop(&profile, "loop", 60, stride, memory);
    make_up_loop(&profile, "rest", 40, 8, stream(KIB));
    expect(expected);
}

TEST(a_stride_is_a_fault_if_it_misses_and_wastes_lines)
{
    struct mt_locality wasteful = made_up_locality(MT_PATTERN_STRIDED, 1, 16 * MIB, 0.125);
    expect_of_loop(4096, wasteful, "stride 60");
    expect_of_loop(-4096, wasteful, "stride 60");
    expect_of_loop(4096, made_up_locality(MT_PATTERN_STRIDED, 1, 8 * KIB, 0.125), "");
    /* The first instruction of an unrolled loop always misses, and the others use its line. */
    expect_of_loop(64, made_up_locality(MT_PATTERN_STRIDED, 1, 16 * MIB, 1), "");
}

/* The gain of a loop that takes far longer than its model, with a second array at `other_stride`.
 */
static double gain_of_slow_strides(int64_t stride, int64_t other_stride)
{
    struct mt_locality wasteful = made_up_locality(MT_PATTERN_STRIDED, 1, 100 * KIB, 0.125);
    start_job(1);
    make_up_loop(&profile, "loop", 6000, stride, wasteful);
    mt_text loop = mt_profile_text(&profile, "loop");
    MT_PROFILE_ADD(&profile, stride, loop, 102, (uint64_t)other_stride, 1e9);
    MT_PROFILE_ADD(&profile, memory, .module = loop, .offset = 102,
                   .locality = other_stride == stride ? wasteful : stream(KIB));
    struct mt_view *view = mt_view_open(&profile, NULL);
    struct mt_summary *summary = mt_summary_open(view);
    struct mt_findings findings = mt_find(summary);
    double gain = findings.count ? findings.items[0].gain.value : 0;
    mt_findings_free(&findings);
    mt_summary_close(summary);
    mt_view_close(view);
    mt_profile_free(&profile);
    return gain;
}

TEST(time_beyond_the_model_is_credited_to_strides_of_a_page_unless_they_transpose)
{
    assert_true(gain_of_slow_strides(4096, 4096) > 0.8);
    assert_true(gain_of_slow_strides(2048, 2048) < 0.4);
    assert_true(gain_of_slow_strides(4096, 8) < 0.4);
}

TEST(the_other_loads_of_a_stencil_share_its_diagnosis)
{
    start_job(1);
    make_up_loop(&profile, "loop", 100, 8192,
                 made_up_locality(MT_PATTERN_STRIDED, 1, 100 * KIB, 0.125));
    mt_text loop = mt_profile_text(&profile, "loop");
    MT_PROFILE_ADD(&profile, stride, loop, 102, 8192, 1e9);
    MT_PROFILE_ADD(&profile, memory, .module = loop, .offset = 102,
                   .object = mt_profile_text(&profile, "array"),
                   .locality = made_up_locality(MT_PATTERN_STRIDED, 1, 100 * KIB, 0.5));
    expect("stride 100");
}

TEST(a_working_set_is_a_fault_only_just_past_a_cache)
{
    expect_of_loop(8, stream(1.5 * MIB), "tile 60");
    expect_of_loop(8, stream(48 * MIB), "tile 60");
    expect_of_loop(8, stream(0.75 * MIB), "");
    expect_of_loop(8, stream(12 * MIB), "");
    expect_of_loop(8, stream(1024 * MIB), "");
}

TEST(a_gather_is_a_fault_if_it_misses)
{
    expect_of_loop(0, made_up_locality(MT_PATTERN_INDIRECT, 0.9, 16 * MIB, 0.125), "gather 60");
    expect_of_loop(0, made_up_locality(MT_PATTERN_INDIRECT, 0.9, 16 * KIB, 0.125), "");
    expect_of_loop(0, made_up_locality(MT_PATTERN_INDIRECT, 0.02, 16 * MIB, 1), "");
}

TEST(few_windows_make_a_finding_tentative_and_hardly_any_drop_it)
{
    struct mt_locality memory = stream(1.5 * MIB);
    memory.windows = 3;
    expect_of_loop(8, memory, "tile 60?");
    memory.windows = 0.1;
    expect_of_loop(8, memory, "");
}

static void add_two_streams(double second_distance)
{
    start_job(1);
    make_up_loop(&profile, "first", 50, 8, stream(16 * MIB));
    make_up_loop(&profile, "second", 50, 8, stream(second_distance));
}

TEST(two_loops_over_one_array_are_one_finding)
{
    add_two_streams(16 * MIB);
    make_up_pair(&profile, "first", "second", 1.25e8, 16 * MIB);
    make_up_pair(&profile, "second", "first", 1.2e8, 16 * MIB);
    expect("fuse 100");
}

TEST(loops_that_walk_in_opposite_directions_are_not_fused)
{
    start_job(1);
    make_up_loop(&profile, "forward", 50, 8, stream(16 * MIB));
    make_up_loop(&profile, "backward", 50, -8, stream(16 * MIB));
    make_up_pair(&profile, "forward", "backward", 1.25e8, 16 * MIB);
    expect("");
}

TEST(loops_with_much_other_work_between_them_are_not_fused)
{
    add_two_streams(16 * MIB);
    make_up_pair(&profile, "first", "second", 1.25e8, 1024 * MIB);
    expect("");
}

TEST(data_that_other_loops_use_too_is_not_tiled)
{
    start_job(1);
    make_up_loop(&profile, "loop", 60, 8, stream(1.5 * MIB));
    make_up_loop(&profile, "rest", 40, 8, stream(1.5 * MIB));
    expect("");
}

TEST(loops_that_are_fused_or_only_repeat_are_left_alone)
{
    add_two_streams(KIB);
    make_up_pair(&profile, "second", "first", 1.25e8, 16 * MIB);
    expect("");
    add_two_streams(16 * MIB);
    make_up_pair(&profile, "first", "first", 1.25e8, 16 * MIB);
    make_up_pair(&profile, "second", "second", 1.25e8, 16 * MIB);
    expect("");
}

TEST(a_few_misses_are_not_blamed_for_a_long_loop)
{
    start_job(1);
    make_up_loop(&profile, "loop", 7500, 8, stream(1.5 * MIB));
    expect("");
}

TEST(gathers_from_one_array_are_one_finding_and_the_largest_gain_is_first)
{
    struct mt_locality gather = made_up_locality(MT_PATTERN_INDIRECT, 0.9, 16 * MIB, 0.125);
    start_job(1);
    make_up_loop(&profile, "small", 10, 0, gather);
    make_up_loop(&profile, "medium", 30, 0, gather);
    make_up_loop(&profile, "large", 60, 4096,
                 made_up_locality(MT_PATTERN_STRIDED, 1, 16 * MIB, 0.125));
    expect("stride 60, gather 40");
}

/* The evidence quotes the accesses that met the rule, so its ratio is never below the rule's own.
 */
TEST(quoted_miss_ratios_reach_the_thresholds_and_gains_fit_their_loops)
{
    static const struct {
        const char *kind;
        double least_percent;
    } rules[] = {{"stride", 10}, {"gather", 2.5}, {"tile", 2.5}};
    uint64_t random = 1;
    size_t checked = 0;
    for (int job = 0; job < 300; job++) {
        start_job(1);
        make_up_loop(&profile, "loop", 100, 8, stream(KIB));
        mt_text loop = mt_profile_text(&profile, "loop");
        for (uint64_t offset = 200; offset < 204; offset++) {
            struct mt_locality memory = made_up_locality(
                mt_random(&random) % MT_PATTERNS, exp2(-8 * mt_random_unit(&random)),
                exp2(12 + 16 * mt_random_unit(&random)), mt_random_unit(&random));
            MT_PROFILE_ADD(&profile, stride, loop, offset, 8U << mt_random(&random) % 10, 1e9);
            MT_PROFILE_ADD(&profile, memory, .module = loop, .offset = offset,
                           .object = mt_profile_text(&profile, "array"), .locality = memory);
        }
        struct mt_view *view = mt_view_open(&profile, NULL);
        struct mt_summary *summary = mt_summary_open(view);
        struct mt_findings findings = mt_find(summary);
        size_t of_this_loop = 0;
        for (const struct mt_finding *at = findings.items; at < findings.items + findings.count;
             at++)
            for (size_t i = 0; i < MT_LENGTH(rules); i++) {
                if (strcmp(at->kind, rules[i].kind) != 0)
                    continue;
                const char *quote = strstr(at->evidence, "A predicted ");
                assert_non_null(quote);
                assert_true(strtod(quote + strlen("A predicted "), NULL) >= rules[i].least_percent);
                assert_true(at->gain.low <= at->gain.value && at->gain.value <= at->gain.high);
                assert_true(at->gain.value <= at->share);
                of_this_loop++;
            }
        assert_true(of_this_loop <= 1);
        checked += of_this_loop;
        mt_findings_free(&findings);
        mt_summary_close(summary);
        mt_view_close(view);
        mt_profile_free(&profile);
    }
    assert_true(checked > 50);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stride_is_a_fault_if_it_misses_and_wastes_lines),
        cmocka_unit_test(
            time_beyond_the_model_is_credited_to_strides_of_a_page_unless_they_transpose),
        cmocka_unit_test(the_other_loads_of_a_stencil_share_its_diagnosis),
        cmocka_unit_test(a_working_set_is_a_fault_only_just_past_a_cache),
        cmocka_unit_test(a_gather_is_a_fault_if_it_misses),
        cmocka_unit_test(few_windows_make_a_finding_tentative_and_hardly_any_drop_it),
        cmocka_unit_test(two_loops_over_one_array_are_one_finding),
        cmocka_unit_test(loops_that_walk_in_opposite_directions_are_not_fused),
        cmocka_unit_test(loops_with_much_other_work_between_them_are_not_fused),
        cmocka_unit_test(data_that_other_loops_use_too_is_not_tiled),
        cmocka_unit_test(loops_that_are_fused_or_only_repeat_are_left_alone),
        cmocka_unit_test(a_few_misses_are_not_blamed_for_a_long_loop),
        cmocka_unit_test(gathers_from_one_array_are_one_finding_and_the_largest_gain_is_first),
        cmocka_unit_test(quoted_miss_ratios_reach_the_thresholds_and_gains_fit_their_loops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
