/* The whole sampler and estimator, replayed on made-up programs (tests/replay). Every result
 * follows from a seed, so a test here fails only if the code has changed. */
#include "unit.h"

#include "tests/replay/programs.h"
#include "tests/replay/score.h"

#include <errno.h>

static struct trace trace;
static struct answer answer;

static void estimate(struct simulation_options options)
{
    struct simulation *run = simulate(&trace, options);
    simulation_estimate(run, &answer);
    simulation_free(run);
}

/* The floors lie three or more standard errors of these few runs below what `make replay` measures.
 */
TEST(accuracy_does_not_drop)
{
    enum { RUNS = 4 };
    static const struct {
        const char *name;
        double all, far;
    } floors[] = {{"stream", 0.99, 0.99},         {"phases", 0.92, 0.9},
                  {"stencil", 0.99, 0.96},        {"sparse", 0.93, 0.89},
                  {"fourier", 0.96, 0.72},        {"transpose", 0.97, 0.9},
                  {"large-gather", 0.76, 0.76},   {"large-sparse", 0.93, 0.82},
                  {"large-molecules", 0.97, 0.8}, {"large-turns", 0.87, 0.78}};
    double mean[MEASURES] = {0};
    size_t count = MT_LENGTH(floors);
    for (size_t i = 0; i < MT_LENGTH(floors); i++) {
        program_trace(floors[i].name, &trace);
        struct score score = score_replays(&trace, USUAL_OPTIONS(1), RUNS);
        trace_free(&trace);
        if (score.mean[MEASURE_ALL] < floors[i].all || score.mean[MEASURE_FAR] < floors[i].far)
            fail_msg("%s scores %.3f, and %.3f for far reuse", floors[i].name,
                     score.mean[MEASURE_ALL], score.mean[MEASURE_FAR]);
        assert_true(score.mean[MEASURE_OVERHEAD] < 3);
        for (size_t measure = 0; measure < MEASURES; measure++)
            mean[measure] += score.mean[measure] / (double)count;
    }
    assert_near(mean[MEASURE_ALL], 1, 0.055);
    assert_near(mean[MEASURE_FAR], 1, 0.12);
    assert_near(mean[MEASURE_SITES], 1, 0.16);
    assert_near(mean[MEASURE_MISSES], 1, 0.13);
    assert_near(mean[MEASURE_L1], 1, 0.06);
    assert_near(mean[MEASURE_TLB], 1, 0.3);
    assert_near(mean[MEASURE_HELD], 1, 0.09);
    assert_near(mean[MEASURE_ACCESSES], 1, 0.1);
}

TEST(a_seed_decides_the_whole_estimate)
{
    static struct answer first;
    program_trace("large-turns", &trace);
    estimate(USUAL_OPTIONS(7));
    first = answer;
    estimate(USUAL_OPTIONS(7));
    assert_memory_equal(&first, &answer, sizeof answer);
    estimate(USUAL_OPTIONS(8));
    assert_true(first.all.accesses != answer.all.accesses);
    trace_free(&trace);
}

/* The instructions of the program "turns". */
enum { SWEEP = 1, STRIDE = 11, GATHER = 21, REREAD = 31 };

/* One run's count of a pair has a standard deviation of 0.6 of the truth. */
TEST(pairs_are_those_of_the_program_on_average)
{
    enum { RUNS = 12 };
    program_trace("turns", &trace);
    assert_near(trace.exact.pairs[STRIDE][REREAD] / trace.exact.by_site[REREAD].accesses, 1, 0.05);
    double mean = 0;
    for (unsigned seed = 1; seed <= RUNS; seed++) {
        estimate(USUAL_OPTIONS(seed));
        mean += answer.pairs[STRIDE][REREAD] / answer.by_site[REREAD].accesses / RUNS;
    }
    assert_near(mean, 1, 0.45);
    trace_free(&trace);
}

TEST(patterns_used_bytes_and_prefetching_are_those_of_the_program)
{
    program_trace("turns", &trace);
    estimate(USUAL_OPTIONS(1));
    const struct answer *answers[] = {&trace.exact, &answer};
    for (size_t i = 0; i < MT_LENGTH(answers); i++) {
        const struct mt_locality *sites = answers[i]->by_site, *stride = &sites[STRIDE];
        assert_int_equal(mt_locality_pattern(stride), MT_PATTERN_STRIDED);
        assert_int_equal(mt_locality_pattern(&sites[GATHER]), MT_PATTERN_INDIRECT);
        assert_near(stride->used_bytes / stride->fetched_lines, 8, 0.1);
        assert_near(stride->spatial, 0, 0);
        assert_near(sites[SWEEP].spatial / sites[SWEEP].accesses, 1, 0.01);
        assert_near(answers[i]->pairs[STRIDE][STRIDE], 0, 0);
        assert_near(mt_locality_prefetched(stride, 32768) / mt_locality_misses(stride, 32768), 1,
                    0.01);
        assert_near(mt_locality_prefetched(&sites[GATHER], 32768), 0, 0);
    }
    trace_free(&trace);
}

TEST(a_column_in_one_set_has_conflict_misses_and_a_row_has_none)
{
    program_trace("transpose", &trace);
    estimate(USUAL_OPTIONS(1));
    /* Seven accesses in eight come back to a cache line of the column before. */
    assert_near(mt_locality_conflict_ratio(&trace.exact.by_site[1], 0), 7.0 / 8, 1e-3);
    assert_near(mt_locality_conflict_ratio(&answer.by_site[1], 0), 7.0 / 8, 0.03);
    assert_near(mt_locality_conflict_ratio(&answer.by_site[2], 0), 0, 0.01);
    trace_free(&trace);
}

/* Its reuse takes longer than any window. */
static void open_long_stream(void)
{
    trace_open(&trace, 400);
    for (uint64_t word = 0; word < 6 << 20; word += 8)
        trace_add(&trace, 1, 1, word);
    trace_finish(&trace);
}

TEST(reuse_that_nothing_measured_is_beyond_and_not_guessed)
{
    struct simulation_options blind = USUAL_OPTIONS(1);
    blind.watchpoints = 0;
    open_long_stream();
    estimate(blind);
    assert_near(answer.all.beyond / answer.all.accesses, 1, 1e-9);
    estimate(USUAL_OPTIONS(1));
    assert_near(answer.all.reuse[20] / answer.all.accesses, 1, 0.05);
    trace_free(&trace);
}

TEST(a_refused_watchpoint_is_remembered_after_others_were_armed)
{
    struct simulation_options options = USUAL_OPTIONS(1);
    options.refusals = 2;
    open_long_stream();
    struct simulation *run = simulate(&trace, options);
    assert_true(run->sampler.watches.armed > 0);
    assert_int_equal(run->sampler.watches.refused, 2);
    assert_int_equal(run->sampler.watches.refusal, ENOSPC);
    simulation_free(run);
    trace_free(&trace);
}

TEST(a_reset_forgets_everything_and_hardware_samples_are_watched_at_once)
{
    open_long_stream();
    struct simulation *run = simulate(&trace, USUAL_OPTIONS(1));
    struct mt_sampler *sampler = &run->sampler;
    struct mt_sampler_tick tick = sampler->state.tick;
    mt_sampler_offer(sampler, 8, 1, mt_entry_address(trace.entries[0]));
    mt_sampler_reset(sampler);
    simulation_estimate(run, &answer);
    assert_near(answer.all.accesses, 0, 0);
    tick.in_mpi = true;
    assert_false(mt_sampler_tick(sampler, &tick));
    mt_sampler_offer(sampler, 8, 1, mt_entry_address(trace.entries[0]));
    assert_int_equal(sampler->watches.armed, 1);
    simulation_free(run);
    trace_free(&trace);
}

TEST(the_budget_holds_at_any_setting_and_a_brief_run_says_that_it_is)
{
    program_trace("large-sparse", &trace);
    for (int step = 0; step < 3; step++) {
        struct simulation_options options = USUAL_OPTIONS(1);
        options.overhead = (double[]){0.5, 3, 20}[step];
        options.seconds = MT_MIN(20 / options.overhead, 5); /* the cost falls after that */
        double added = score_replays(&trace, options, 1).mean[MEASURE_OVERHEAD];
        assert_near(added / options.overhead, 0.65, 0.25);
    }
    struct simulation_options brief = USUAL_OPTIONS(1);
    brief.seconds = 0.1;
    estimate(brief);
    assert_true(mt_locality_miss_ratio(&answer.all, 32768).too_short);
    trace_free(&trace);
}

TEST(a_long_run_pays_less_and_is_estimated_no_worse)
{
    struct simulation_options options = USUAL_OPTIONS(1);
    program_trace("large-turns", &trace);
    struct score young = score_replays(&trace, options, 4);
    options.seconds = 400;
    struct score old = score_replays(&trace, options, 1);
    /* The simulated ticks alone take 0.48%. */
    assert_true(young.mean[MEASURE_OVERHEAD] > 1.8 && old.mean[MEASURE_OVERHEAD] < 0.8);
    assert_true(old.mean[MEASURE_ALL] >= young.mean[MEASURE_ALL]);
    assert_near(old.mean[MEASURE_ACCESSES], young.mean[MEASURE_ACCESSES], 0.06);
    trace_free(&trace);
}

TEST(code_that_is_new_in_a_long_run_gets_a_window_at_every_tick)
{
    struct simulation_options options = USUAL_OPTIONS(1);
    options.seconds = 100;
    program_trace("stream", &trace);
    struct simulation *run = simulate(&trace, options);
    struct mt_sampler_tick tick = run->sampler.state.tick;
    unsigned opened[2] = {0};
    for (unsigned i = 0; i < 32; i++) {
        bool is_new = i >= 16;
        tick.instant += tick.stride;
        tick.context = is_new;
        if (mt_sampler_tick(&run->sampler, &tick)) {
            opened[is_new]++;
            mt_sampler_end(&run->sampler, true);
        }
    }
    assert_in_range(opened[0], 1, 2);
    assert_int_equal(opened[1], 16);
    simulation_free(run);
    trace_free(&trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accuracy_does_not_drop),
        cmocka_unit_test(a_seed_decides_the_whole_estimate),
        cmocka_unit_test(pairs_are_those_of_the_program_on_average),
        cmocka_unit_test(patterns_used_bytes_and_prefetching_are_those_of_the_program),
        cmocka_unit_test(a_column_in_one_set_has_conflict_misses_and_a_row_has_none),
        cmocka_unit_test(reuse_that_nothing_measured_is_beyond_and_not_guessed),
        cmocka_unit_test(a_refused_watchpoint_is_remembered_after_others_were_armed),
        cmocka_unit_test(a_reset_forgets_everything_and_hardware_samples_are_watched_at_once),
        cmocka_unit_test(the_budget_holds_at_any_setting_and_a_brief_run_says_that_it_is),
        cmocka_unit_test(a_long_run_pays_less_and_is_estimated_no_worse),
        cmocka_unit_test(code_that_is_new_in_a_long_run_gets_a_window_at_every_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
