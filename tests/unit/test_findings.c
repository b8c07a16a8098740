/* Each rule of the findings, on made-up profiles on either side of it. tests/e2e/findings.bats runs
 * real programs. */
#include "tests/programs/reports/made_up.h"
#include "tools/findings/findings.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

static struct mt_profile profile;

static void start_job(uint64_t size)
{
    make_up_job(&profile, size);
    for (uint64_t rank = 0; rank < size; rank++)
        make_up_rank(&profile, rank, 10);
}

/* Ends the job. `expected` has "KIND PERCENT" for each finding, with "?" if it is tentative. */
static void expect(const char *expected)
{
    struct mt_view *view = mt_view_open(&profile, NULL);
    struct mt_summary *summary = mt_summary_open(view);
    struct mt_findings findings = mt_find(summary);
    char seen[256] = "";
    for (size_t i = 0; i < findings.count; i++)
        snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s%s %.0f%s", i ? ", " : "",
                 findings.items[i].kind, 100 * findings.items[i].share,
                 findings.items[i].tentative ? "?" : "");
    mt_findings_free(&findings);
    mt_summary_close(summary);
    mt_view_close(view);
    mt_profile_free(&profile);
    assert_string_equal(seen, expected);
}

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
    expect("tile 10");
}

TEST(findings_are_ranked_and_small_ones_dropped)
{
    struct mt_locality gather = made_up_locality(MT_PATTERN_INDIRECT, 0.9, 16 * MIB, 0.125);
    start_job(1);
    make_up_loop(&profile, "small", 2, 0, gather);
    make_up_loop(&profile, "medium", 28, 0, gather);
    make_up_loop(&profile, "large", 70, 8, stream(3 * MIB));
    expect("tile 70, gather 28");
}

static void expect_of_sharing(bool is_false, uint64_t observed, double invalidations,
                              const char *expected)
{
    start_job(1);
    make_up_loop(&profile, "loop", 100, 0, made_up_locality(MT_PATTERN_CONSTANT, 0, 0, 1));
    MT_PROFILE_ADD(&profile, sharing, .module = mt_profile_text(&profile, "loop"), .offset = 100,
                   .is_false = is_false, .observed = observed, .invalidations = invalidations);
    expect(expected);
}

TEST(only_frequent_false_sharing_is_a_fault)
{
    expect_of_sharing(true, 100, 1e7, "false-sharing 100");
    expect_of_sharing(true, 2, 1e7, "false-sharing 100?");
    expect_of_sharing(true, 100, 1e3, "");
    expect_of_sharing(false, 100, 1e7, "");
}

static void expect_of_waits(uint64_t size, double others_s, const char *expected)
{
    start_job(4);
    MT_PROFILE_ADD(&profile, job, .size = size);
    for (uint64_t rank = 0; rank < 4; rank++)
        make_up_calls(&profile, rank, "MPI_Barrier", 10, 0, rank == 2 ? 1 : others_s);
    expect(expected);
}

TEST(imbalance_costs_the_mean_wait_of_a_complete_job)
{
    expect_of_waits(4, 5, "imbalance 30");
    expect_of_waits(4, 1.2, "");
    expect_of_waits(5, 5, "");
}

static void expect_of_messages(const char *routine, uint64_t calls, uint64_t size,
                               const char *expected)
{
    start_job(1);
    make_up_calls(&profile, 0, routine, calls, size, 1);
    make_up_calls(&profile, 0, "MPI_Waitall", calls, 0, 3);
    expect(expected);
}

TEST(messages_are_a_fault_if_both_tiny_and_many)
{
    expect_of_messages("MPI_Send", 1000000, 8, "tiny-messages 10");
    expect_of_messages("MPI_Isend", 1000000, 8, "tiny-messages 40");
    expect_of_messages("MPI_Send", 1000000, 8192, "");
    expect_of_messages("MPI_Send", 2000, 8, "");
    expect_of_messages("MPI_Iprobe", 1000000, 0, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stride_is_a_fault_if_it_misses_and_wastes_lines),
        cmocka_unit_test(the_other_loads_of_a_stencil_share_its_diagnosis),
        cmocka_unit_test(a_working_set_is_a_fault_only_just_past_a_cache),
        cmocka_unit_test(a_gather_is_a_fault_if_it_misses),
        cmocka_unit_test(few_windows_make_a_finding_tentative_and_hardly_any_drop_it),
        cmocka_unit_test(two_loops_over_one_array_are_one_finding),
        cmocka_unit_test(loops_that_are_fused_or_only_repeat_are_left_alone),
        cmocka_unit_test(a_few_misses_are_not_blamed_for_a_long_loop),
        cmocka_unit_test(findings_are_ranked_and_small_ones_dropped),
        cmocka_unit_test(only_frequent_false_sharing_is_a_fault),
        cmocka_unit_test(imbalance_costs_the_mean_wait_of_a_complete_job),
        cmocka_unit_test(messages_are_a_fault_if_both_tiny_and_many),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
