/* memtrace diff must tell a change from noise. */
#include "base/random.h"
#include "tests/programs/reports/made_up.h"
#include "tools/diff/compare.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

struct run {
    const char *function;
    uint64_t ranks, samples, sends;
    double misses, windows;
};

static const struct run USUAL = {"loop", 1, 1000, 100, 0.125, 100};

static struct mt_view *view_of(struct mt_profile *profile, const struct run *run)
{
    struct mt_locality memory = made_up_locality(MT_PATTERN_STRIDED, run->misses, 8 * MIB, 1);
    memory.windows = run->windows;
    make_up_job(profile, run->ranks);
    for (uint64_t rank = 0; rank < run->ranks; rank++) {
        make_up_rank(profile, rank, 1);
        make_up_calls(profile, rank, "MPI_Send", run->sends, 8, 0.1);
        make_up_loop(profile, run->function, run->samples, 8, memory);
    }
    return mt_view_open(profile, NULL);
}

/* With no allowance for differences between runs, so that only sampling error counts. */
static enum mt_change_verdict verdict(struct run before, struct run after, const char *name,
                                      const char *measure)
{
    struct mt_profile profiles[2];
    struct mt_view *views[] = {view_of(&profiles[0], &before), view_of(&profiles[1], &after)};
    struct mt_summary *summaries[] = {mt_summary_open(views[0]), mt_summary_open(views[1])};
    struct mt_comparison comparison = mt_compare(summaries[0], summaries[1], 0, 0);
    int found = -1;
    for (const struct mt_subject *s = comparison.items; s < comparison.items + comparison.count;
         s++)
        for (size_t i = 0; i < s->count; i++)
            if (strcmp(s->name, name) == 0 && strcmp(s->changes[i].measure, measure) == 0)
                found = s->changes[i].verdict;
    free(comparison.items);
    for (int i = 0; i < 2; i++) {
        mt_summary_close(summaries[i]);
        mt_view_close(views[i]);
        mt_profile_free(&profiles[i]);
    }
    assert_true(found >= 0);
    return found;
}

/* The samples that a function with `share` of the time gets of 4,000. */
static struct run sampled(double share, uint64_t *random)
{
    struct run run = USUAL;
    run.samples = 0;
    for (int i = 0; i < 4000; i++)
        run.samples += mt_random_unit(random) < share;
    return run;
}

TEST(chance_is_rarely_taken_for_a_change_and_a_doubling_rarely_missed)
{
    uint64_t random = 1;
    int false_alarms = 0, missed = 0;
    for (int trial = 0; trial < 200; trial++) {
        struct run before = sampled(0.03, &random);
        false_alarms += verdict(before, sampled(0.03, &random), "(loop)", "time") >= MT_LOWER;
        missed += verdict(before, sampled(0.06, &random), "(loop)", "time") != MT_HIGHER;
    }
    assert_in_range(false_alarms, 0, 2);
    assert_in_range(missed, 0, 2);
}

TEST(miss_ratios_are_judged_by_their_intervals)
{
    struct run after = USUAL;
    after.misses = 0.12;
    assert_int_equal(verdict(USUAL, after, "(loop)", "L2 miss ratio"), MT_NOISE);
    after.misses = 0.03;
    assert_int_equal(verdict(USUAL, after, "(loop)", "L2 miss ratio"), MT_LOWER);
    assert_int_equal(verdict(USUAL, after, "(loop)", "L3 miss ratio"), MT_SAME);
    after.windows = 2;
    assert_int_equal(verdict(USUAL, after, "(loop)", "L2 miss ratio"), MT_TOO_SHORT);
}

TEST(counts_are_exact_and_per_rank)
{
    struct run after = USUAL;
    after.ranks = 4;
    assert_int_equal(verdict(USUAL, after, "MPI_Send", "calls"), MT_SAME);
    assert_int_equal(verdict(USUAL, after, "(loop)", "time"), MT_SAME);
    after.sends++;
    assert_int_equal(verdict(USUAL, after, "MPI_Send", "calls"), MT_HIGHER);
}

TEST(functions_may_come_and_go)
{
    struct run after = USUAL;
    after.function = "other";
    assert_int_equal(verdict(USUAL, after, "(loop)", "time"), MT_LOWER);
    assert_int_equal(verdict(USUAL, after, "(other)", "time"), MT_HIGHER);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chance_is_rarely_taken_for_a_change_and_a_doubling_rarely_missed),
        cmocka_unit_test(miss_ratios_are_judged_by_their_intervals),
        cmocka_unit_test(counts_are_exact_and_per_rank),
        cmocka_unit_test(functions_may_come_and_go),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
