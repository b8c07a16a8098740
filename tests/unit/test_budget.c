/* The pure parts of the sampler: the schedule, the budget, the rate and the sample of lines. */
#include "unit.h"

#include "base/random.h"
#include "model/line_sample.h"
#include "model/sampler/budget.h"
#include "model/sampler/rate.h"
#include "model/sampler/sampler.h"
#include "sampling/timer/schedule.h"

enum { PERIOD_NS = 10000000 };

TEST(instants_keep_their_order_and_mean_distance_and_can_be_found_again)
{
    for (uint64_t seed = 0; seed < 20; seed++) {
        struct mt_schedule schedule = {mt_hash(seed), PERIOD_NS};
        for (uint64_t instant = 1; instant < 500; instant++) {
            uint64_t time = mt_schedule_time(&schedule, instant);
            assert_true(time > mt_schedule_time(&schedule, instant - 1) + PERIOD_NS / 3);
            assert_near((double)time / PERIOD_NS, (double)instant + 0.75, 0.75);
            assert_int_equal(mt_schedule_next(&schedule, time), instant);
            assert_int_equal(mt_schedule_next(&schedule, time + 1), instant + 1);
        }
    }
}

TEST(the_sieve_keeps_its_share_of_runs_and_strides_and_both_ways_agree)
{
    static mt_entry entries[MT_PICKED_AT_ONCE - 5];
    static uint16_t picked[MT_PICKED_AT_ONCE];
    for (uint64_t seed = 0; seed < 64; seed++) {
        struct mt_line_sample sample = mt_line_sample_make(seed, MT_LINE_BITS);
        uint64_t start = mt_hash(seed), step = 64 << seed % 3, kept = 0;
        sample.shift = seed % 6;
        for (size_t i = 0; i < MT_LENGTH(entries); i++)
            entries[i] = mt_entry_make(start + i * step, 1 + i % 7);
        size_t count = mt_line_sample_pick(&sample, entries, MT_LENGTH(entries), picked);
        for (size_t i = 0; i < MT_LENGTH(entries); i++)
            if (mt_line_sample_keeps(&sample, entries[i]))
                assert_int_equal(picked[kept++], i);
        assert_int_equal(count, kept);
        assert_near((double)count, (double)(MT_LENGTH(entries) >> sample.shift), 12);
    }
}

/* A machine whose only clock is moved by the test. */
static uint64_t cpu_ns_of(void *clock)
{
    return *(uint64_t *)clock;
}

static struct mt_tracing_totals totals_of(void *clock)
{
    return (struct mt_tracing_totals){.own_ns = (double)*(uint64_t *)clock};
}

TEST(code_whose_ticks_are_dear_to_handle_gets_its_share_of_scarce_windows)
{
    static struct mt_sampler sampler;
    uint64_t clock = 0, seed = 1;
    sampler.machine =
        (struct mt_sampler_machine){.self = &clock, .cpu_ns = cpu_ns_of, .totals = totals_of};
    sampler.options = (struct mt_sampler_options){.overhead = 3, .most_origins = 16};
    assert_true(mt_sampler_open(&sampler));
    double windows[2] = {0};
    for (uint64_t instant = 1; instant < 2000; instant++) {
        bool dear = mt_random(&seed) % 4 == 0;
        struct mt_sampler_tick tick = {.instant = instant,
                                       .stride = 1,
                                       .cpu_ns = PERIOD_NS,
                                       .period_ns = PERIOD_NS,
                                       .cost_ns = 50000,
                                       .handling_ns = dear ? 150000 : 20000,
                                       .place = mt_random(&seed)};
        clock += PERIOD_NS;
        if (!mt_sampler_tick(&sampler, &tick))
            continue;
        windows[dear]++;
        clock += 500000;
        mt_sampler_end(&sampler, true);
    }
    assert_true(windows[0] + windows[1] > 200 && windows[0] + windows[1] < 1000);
    assert_near(windows[1] / (windows[0] + windows[1]), 0.25, 0.06);
    mt_evidence_free(&sampler.evidence);
}

/* Returns the percentage added to a run in which windows cost what they are allowed, with noise. */
static double simulate(double percent, unsigned stride, double shortest_ns, unsigned *longest)
{
    struct mt_budget budget = mt_budget_start(percent);
    struct mt_sampler_tick tick = {.stride = stride, .cost_ns = 40000.0 * stride};
    tick.period_ns = tick.cpu_ns = stride * PERIOD_NS * 3 / percent;
    uint64_t seed = 1;
    double added = 0, cpu_ns = 0;
    for (tick.instant = stride; tick.instant < 4096UL * stride; tick.instant += stride) {
        unsigned tier = mt_tier_of(tick.instant, stride);
        mt_budget_earn(&budget, &tick);
        cpu_ns += tick.cpu_ns;
        added += tick.cost_ns;
        if (!mt_budget_grants(&budget, tier, false))
            continue;
        double usual = shortest_ns * (0.5 + mt_random_unit(&seed));
        double cost = usual + mt_budget_allowance(&budget, tier) * (1 + mt_random_unit(&seed) / 4);
        mt_budget_spend(&budget, cost);
        mt_budget_observe(&budget, usual);
        added += cost;
        *longest += tier == MT_TIERS - 1;
    }
    return 100 * added / (cpu_ns - added);
}

TEST(the_budget_is_used_but_not_exceeded_whatever_windows_cost)
{
    for (unsigned round = 0; round < 24; round++) {
        double percent = (double[]){0.5, 3, 10}[round % 3], shortest_ns = 5000 << 2 * (round / 6);
        unsigned longest = 0;
        double added = simulate(percent, 1 + round / 3 % 2, shortest_ns, &longest);
        assert_true(added > 0.6 * percent && added < 0.75 * percent);
        assert_int_equal(longest, 16);
    }
}

TEST(a_rank_with_half_the_ticks_has_half_of_the_other_ranks_long_windows)
{
    unsigned all[MT_TIERS] = {0}, shared[MT_TIERS] = {0};
    for (uint64_t instant = 0; instant < 4096; instant++) {
        unsigned tier = mt_tier_of(instant, 1), fewer = instant % 2 ? 0 : mt_tier_of(instant, 2);
        assert_true(fewer == 0 || fewer == tier);
        all[tier]++;
        shared[fewer]++;
    }
    for (unsigned tier = 1; tier < MT_TIERS; tier++) {
        assert_int_equal(all[tier], 4096 >> 2 * tier);
        assert_int_equal(shared[tier], all[tier] / 2);
    }
}

TEST(the_rate_leaves_out_a_cold_start_and_takes_little_time)
{
    for (int power = -8; power <= 3; power++) {
        struct mt_rate rate = mt_rate_start(power % 2);
        double truth = ldexp(1, power), elapsed = 0;
        for (uint64_t accesses; (accesses = mt_rate_next(&rate, 0.5));) {
            double ns = (double)accesses / truth + (elapsed > 0 ? 0 : 8000);
            mt_rate_add(&rate, (double)accesses, ns);
            elapsed += ns;
        }
        assert_near(mt_rate_latest(&rate) / truth, 1, 1e-9);
        assert_near(mt_rate_mean(&rate) / truth, 1, 1e-9);
        assert_true(elapsed < 250000);
    }
}

TEST(counting_ends_in_code_without_accesses_and_does_not_borrow_the_next_loops_rate)
{
    struct mt_rate rate = mt_rate_start(true);
    double elapsed = 0;
    for (; mt_rate_next(&rate, 0.5) && elapsed < 1e6; elapsed += 30000)
        mt_rate_add(&rate, 0, 30000);
    assert_true(elapsed < 400000);
    assert_near(mt_rate_latest(&rate), 0, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instants_keep_their_order_and_mean_distance_and_can_be_found_again),
        cmocka_unit_test(code_whose_ticks_are_dear_to_handle_gets_its_share_of_scarce_windows),
        cmocka_unit_test(the_sieve_keeps_its_share_of_runs_and_strides_and_both_ways_agree),
        cmocka_unit_test(the_budget_is_used_but_not_exceeded_whatever_windows_cost),
        cmocka_unit_test(a_rank_with_half_the_ticks_has_half_of_the_other_ranks_long_windows),
        cmocka_unit_test(the_rate_leaves_out_a_cold_start_and_takes_little_time),
        cmocka_unit_test(
            counting_ends_in_code_without_accesses_and_does_not_borrow_the_next_loops_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
