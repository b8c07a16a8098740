/* Sums over ranks, against a plain recount of seeded random jobs. */
#include "base/random.h"
#include "profile/paths.h"
#include "tests/programs/reports/made_up.h"
#include "tools/summary/summary.h"
#include "unit.h"

enum { MOST_RANKS = 40, ROUNDS = 50 };

static struct mt_profile profile;

static struct mt_summary *summarise(void)
{
    return mt_summary_open(mt_view_open(&profile, NULL));
}

static void release(struct mt_summary *summary)
{
    struct mt_view *view = summary->view;
    mt_summary_close(summary);
    mt_view_close(view);
    mt_profile_free(&profile);
}

TEST(every_rank_is_either_listed_in_order_or_missing)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        uint64_t random = seed, size = 1 + mt_random(&random) % MOST_RANKS;
        int seen[MOST_RANKS] = {0};
        make_up_job(&profile, size);
        for (uint64_t i = 0; i < seed; i++)
            make_up_rank(&profile, mt_random(&random) % size, 1);
        struct mt_summary *summary = summarise();
        const struct mt_ranks *ranks = &summary->ranks;
        for (size_t i = 0; i < ranks->count; i++) {
            assert_true(!i || ranks->items[i - 1].row->rank < ranks->items[i].row->rank);
            seen[ranks->items[i].row->rank]++;
        }
        for (size_t i = 0; i < ranks->missing.count; i++)
            for (uint64_t r = ranks->missing.items[i].first; r <= ranks->missing.items[i].last; r++)
                seen[r]++;
        for (uint64_t rank = 0; rank < size; rank++)
            assert_int_equal(seen[rank], 1);
        assert_int_equal(ranks->count + ranks->missing_count, size);
        release(summary);
    }
}

TEST(gaps_name_ranks_as_ranges)
{
    make_up_job(&profile, 100000);
    for (uint64_t rank = 1; rank < 4; rank++)
        MT_PROFILE_ADD(&profile, rank, .rank = rank,
                       .ending = rank == 1 ? MT_ENDING_ABORT : MT_ENDING_SIGNAL);
    struct mt_summary *summary = summarise();
    assert_int_equal(summary->gaps.count, 3);
    assert_string_equal(summary->gaps.items[0],
                        "Missing: ranks 0, 4-99999, left out of every figure.");
    assert_string_equal(summary->gaps.items[1], "MPI_Abort ended rank 1.");
    assert_string_equal(summary->gaps.items[2], "A signal ended ranks 2-3.");
    release(summary);
}

TEST(instructions_of_one_spot_add_up_within_each_rank)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        uint64_t random = seed, callers = 0;
        double times[MOST_RANKS] = {0}, least = INFINITY, most = 0, total = 0;
        make_up_job(&profile, MOST_RANKS);
        for (uint64_t rank = MOST_RANKS; rank--;)
            make_up_rank(&profile, rank, 100);
        for (uint64_t offset = 1; offset < seed + 2; offset++) {
            uint64_t rank = mt_random(&random) % MOST_RANKS;
            double time_s = 1 + mt_random_unit(&random);
            times[rank] += time_s;
            MT_PROFILE_ADD(&profile, mpi_site, .rank = rank, .offset = offset, .calls = 1,
                           .routine = mt_profile_text(&profile, "MPI_Send"), .time_s = time_s);
        }
        MT_PROFILE_ADD(&profile, mpi_site, .rank = MT_OTHER_RANKS, .offset = 1, .calls = 9,
                       .routine = mt_profile_text(&profile, "MPI_Send"), .time_s = 1000);
        for (size_t rank = 0; rank < MOST_RANKS; rank++) {
            callers += times[rank] > 0;
            least = times[rank] > 0 ? fmin(least, times[rank]) : least;
            most = fmax(most, times[rank]);
            total += times[rank];
        }
        struct mt_summary *summary = summarise();
        const struct mt_calls *site = summary->sites.items;
        assert_int_equal(summary->sites.count, 1);
        assert_int_equal(site->ranks, callers);
        assert_near(site->min_s, least, 1e-9);
        assert_near(site->max_s, most, 1e-9);
        assert_near(times[site->max_rank], most, 1e-9);
        assert_near(site->mean_s, total / (double)callers, 1e-9);
        assert_near(site->time_s, total + 1000, 1e-9);
        release(summary);
    }
}

static uint64_t add_frame(uint64_t caller, const char *module, uint64_t offset, uint64_t samples)
{
    uint64_t id = mt_path_id(caller, module, offset);
    mt_text text = mt_profile_text(&profile, module);
    MT_PROFILE_ADD(&profile, frame, .id = id, .caller = caller, .module = text, .offset = offset,
                   .samples = samples);
    MT_PROFILE_ADD(&profile, pc, .module = text, .offset = offset, .samples = samples);
    return id;
}

TEST(the_call_tree_merges_call_sites_and_puts_callees_after_callers)
{
    static const struct mt_branch expected[] = {
        {"(main)", 0, 100, 5}, {"(solve)", 1, 70, 10}, {"(dot)", 2, 60, 60}, {"(dot)", 1, 25, 25}};
    make_up_job(&profile, 1);
    add_frame(add_frame(0, "main", 1, 5), "dot", 1, 25);
    add_frame(add_frame(add_frame(0, "main", 2, 0), "solve", 1, 10), "dot", 1, 30);
    add_frame(add_frame(add_frame(0, "main", 3, 0), "solve", 1, 0), "dot", 2, 30);
    struct mt_summary *summary = summarise();
    assert_int_equal(summary->call_tree.count, MT_LENGTH(expected));
    for (size_t i = 0; i < MT_LENGTH(expected); i++) {
        const struct mt_branch *branch = &summary->call_tree.items[i];
        assert_string_equal(branch->function, expected[i].function);
        assert_int_equal(branch->depth, expected[i].depth);
        assert_int_equal(branch->samples, expected[i].samples);
        assert_int_equal(branch->own_samples, expected[i].own_samples);
    }
    release(summary);
}

TEST(miss_counters_get_a_prediction_per_rank)
{
    make_up_job(&profile, 2);
    make_up_loop(&profile, "loop", 1, 8, made_up_locality(MT_PATTERN_STRIDED, 0.25, 8 * MIB, 1));
    mt_text all = mt_profile_text(&profile, "mpiAll");
    for (uint64_t rank = 0; rank < 2; rank++) {
        make_up_rank(&profile, rank, 1);
        MT_PROFILE_ADD(&profile, counter, rank, all, mt_profile_text(&profile, "PAPI_L2_DCM"), 7);
        MT_PROFILE_ADD(&profile, counter, rank, all, mt_profile_text(&profile, "PAPI_TOT_CYC"), 9);
    }
    struct mt_summary *summary = summarise();
    assert_near(summary->counters.items[0].predicted, 1.25e8, 1);
    assert_true(isnan(summary->counters.items[1].predicted));
    release(summary);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_rank_is_either_listed_in_order_or_missing),
        cmocka_unit_test(gaps_name_ranks_as_ranges),
        cmocka_unit_test(instructions_of_one_spot_add_up_within_each_rank),
        cmocka_unit_test(the_call_tree_merges_call_sites_and_puts_callees_after_callers),
        cmocka_unit_test(miss_counters_get_a_prediction_per_rank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
