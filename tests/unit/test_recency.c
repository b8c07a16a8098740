/* A window's record of cache lines, and the smoothing of far histograms. */
#include "unit.h"

#include "base/random.h"
#include "model/estimate/recency.h"
#include "model/estimate/smooth.h"
#include "model/stack.h"

static struct mt_recency recency;

TEST(distances_are_those_of_the_exact_stack_before_and_after_a_halving)
{
    for (uint64_t seed = 0; seed < 8; seed++) {
        struct mt_stack stack = {0};
        struct mt_line_sample sample = mt_line_sample_make(seed, MT_LINE_BITS), half = sample;
        uint64_t random = seed;
        half.shift = 1;
        assert_true(mt_stack_clear(&stack));
        mt_recency_clear(&recency);
        for (mt_position now = 1; now < 20000; now++) {
            uint64_t lines = 1 + ((MT_RECENT_LINES - 2) >> mt_random(&random) % 12);
            mt_entry entry = mt_entry_make(mt_random(&random) % (64 * lines), 1);
            uint32_t distance = MT_STACK_FIRST_USE;
            if (now == 10000)
                mt_recency_retain(&recency, &half);
            if (mt_line_sample_keeps(&half, entry))
                assert_true(mt_stack_touch(&stack, entry, &distance));
            else if (now >= 10000)
                continue;
            uint32_t number = mt_recency_find(&recency, entry);
            mt_position before = recency.when[number];
            if (now >= 10000)
                assert_int_equal(before ? mt_recency_since(&recency, before) : MT_STACK_FIRST_USE,
                                 distance);
            recency.when[number] = now;
        }
        mt_stack_free(&stack);
    }
}

/* Each of the eight groups has `peak` accesses in one bin, and one more in a bin of its own. */
static void fill(mt_variants *bins, double peak)
{
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++) {
        double groups[MT_REPLICATES];
        for (size_t group = 0; group < MT_REPLICATES; group++)
            groups[group] = (bin == 14) * peak + (bin == 12 + group / 2 * 2);
        mt_variants_from_groups(bins[bin], groups);
    }
}

TEST(smoothing_fills_the_gaps_of_noise_and_keeps_a_peak_that_all_groups_show)
{
    mt_variants bins[MT_REUSE_BINS];
    fill(bins, 0);
    mt_smooth_far_bins(bins);
    double sum = 0;
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++) {
        assert_true(bin >= 12 && bin <= 18 ? bins[bin][0] > 0.25 : bins[bin][0] == 0);
        sum += bins[bin][0];
    }
    assert_near(sum, MT_REPLICATES, 1e-9);
    fill(bins, 10);
    mt_smooth_far_bins(bins);
    assert_near(bins[14][0], 82, 0.2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(distances_are_those_of_the_exact_stack_before_and_after_a_halving),
        cmocka_unit_test(smoothing_fills_the_gaps_of_noise_and_keeps_a_peak_that_all_groups_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
