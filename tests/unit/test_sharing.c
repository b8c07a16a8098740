/* The analyses of sharing, fed with made-up accesses. */
#include "unit.h"

#include "base/pages.h"
#include "base/random.h"
#include "base/settings.h"
#include "model/cache/shared_caches.h"
#include "model/sharing/directory.h"
#include "model/sharing/estimate.h"
#include "model/sharing/merged.h"
#include "model/sharing/probed_line.h"
#include "model/sharing/survival.h"

enum { LOAD = 1, STORE, BASE = 1 << 30, MILLISECOND = 1000000, MIB = 1 << 20 };

static const struct mt_site sites[] = {[LOAD] = {.place = 0x100, .size = 8, .load = true},
                                       [STORE] = {.place = 0x200, .size = 8, .store = true}};
static struct mt_directory *directory;

static void empty_directory(void)
{
    mt_pages_put(directory, sizeof *directory);
    directory = mt_pages_get(sizeof *directory);
}

/* Posts a stretch that is a load and then `second`, at one address, 1000 times. */
static struct mt_meeting post(unsigned thread, uint64_t time_ns, uintptr_t address, uint32_t second)
{
    static struct mt_stretch stretch;
    mt_entry pair[] = {mt_entry_make(address, LOAD), mt_entry_make(address, second)};
    mt_stretch_clear(&stretch);
    for (int i = 0; i < 1000; i++)
        mt_stretch_add(&stretch, pair, 2, sites);
    assert_int_equal(stretch.count, 1);
    return mt_directory_post(directory,
                             &(struct mt_posting){stretch.visits[0], time_ns, thread, 1});
}

TEST(a_stretch_ends_at_its_limit_of_lines)
{
    static struct mt_stretch stretch;
    static mt_entry entries[3 * MT_STRETCH_LINES];
    for (size_t i = 0; i < MT_LENGTH(entries); i++)
        entries[i] = mt_entry_make(BASE + 32 * i + 28, i % 2 ? STORE : LOAD);
    assert_int_equal(mt_stretch_add(&stretch, entries, MT_LENGTH(entries), sites),
                     2 * MT_STRETCH_LINES - 1);
    assert_true(mt_stretch_complete(&stretch));
    assert_int_equal(stretch.visits[5].touched, 0xf000000ff0000000);
    assert_int_equal(stretch.visits[5].written, 0xf000000000000000);
}

TEST(each_little_used_line_is_posted_in_its_turn_and_a_hot_one_always)
{
    static struct mt_stretch stretch = {.count = MT_STRETCH_LINES};
    for (uintptr_t line = 0; line < 100; line++) {
        struct mt_visit cold = {BASE + 64 * line, .accesses = 8}, hot = {.accesses = 100};
        double weight = 0;
        for (uint64_t now_ns = 0; now_ns < 1280 * MILLISECOND; now_ns += MILLISECOND) {
            weight += mt_posting_weight(&stretch, &cold, now_ns);
            assert_int_equal(mt_posting_weight(&stretch, &hot, now_ns), 1);
        }
        assert_near(weight / 1280, 1, 0.1);
    }
}

TEST(updates_side_by_side_invalidate_once_each_in_both_directions)
{
    for (uintptr_t offset = 0; offset <= 8; offset += 8) {
        empty_directory();
        assert_int_equal(post(0, 0, BASE, STORE).count, 0);
        struct mt_meeting meeting = post(1, 1000, BASE + offset, STORE);
        assert_int_equal(meeting.count, 2);
        for (size_t i = 0; i < 2; i++) {
            assert_int_equal(meeting.clashes[i].is_false, offset != 0);
            assert_int_equal(meeting.clashes[i].writer, sites[STORE].place);
            assert_near(meeting.clashes[i].invalidations, 1000, 1);
        }
    }
}

TEST(every_reader_suffers_from_a_writer_whenever_it_finishes)
{
    for (unsigned writer = 0; writer < 5; writer++) {
        double total = 0;
        empty_directory();
        for (unsigned thread = 0; thread < 5; thread++) {
            struct mt_meeting meeting = post(thread, thread, BASE, thread == writer ? STORE : LOAD);
            for (size_t i = 0; i < meeting.count; i++)
                total += meeting.clashes[i].invalidations;
        }
        assert_near(total, 4000, 5);
    }
}

TEST(threads_that_take_turns_are_seen_but_not_counted_as_in_step)
{
    empty_directory();
    post(0, 0, BASE, STORE);
    assert_int_equal(post(1, 5 * MILLISECOND, BASE + 8, STORE).count, 0);
    struct mt_meeting meeting = post(0, 10 * MILLISECOND, BASE, STORE);
    assert_int_equal(meeting.count, 1);
    assert_true(meeting.clashes[0].is_false && meeting.clashes[0].invalidations == 0);
}

TEST(padded_data_and_data_that_is_only_read_never_clash)
{
    empty_directory();
    post(0, 0, BASE, STORE);
    for (unsigned turn = 0; turn < 12; turn++) {
        uint64_t now_ns = MILLISECOND + turn;
        assert_int_equal(post(turn % 3, now_ns, BASE, LOAD).count, 0);
        assert_int_equal(post(turn % 3, now_ns, BASE + 64 * (1 + turn % 3), STORE).count, 0);
    }
}

TEST(samples_that_were_given_up_do_not_shorten_the_estimate)
{
    static const uint64_t lives[] = {100, 3000};
    struct mt_survival samples = {0};
    struct mt_survival_estimate estimate;
    uint64_t random = 1;
    for (int i = 0; i < 40000; i++) {
        uint64_t life = lives[i % 4 == 0],
                 patience = (uint64_t)(500 / (1 - mt_random_unit(&random)));
        (patience < life ? samples.given_up
                         : samples.ended)[mt_survival_bin(MT_MIN(life, patience))]++;
    }
    mt_survival_solve(&samples, &estimate);
    unsigned late = mt_survival_bin(lives[1]);
    assert_true(samples.ended[late] < 2500);
    assert_near(samples.ended[late] * estimate.factors[late], 10000, 1);
    assert_near(estimate.rest, 0, 0);
}

static void add_invalidations(void *sum, const struct mt_invalidations *found)
{
    *(double *)sum += found->invalidations;
}

/* Every visit of the run finds its line falsely invalidated, by stores to any set of the words that
 * the visit leaves alone. A probe sees that only if it watches one of them. */
TEST(probes_count_false_sharing_fully_however_few_words_are_written)
{
    enum { PROBES = 4000, VISITS = 1000000 };
    uint64_t random = 9, place = sites[LOAD].place;
    for (int round = 0; round < 20; round++) {
        unsigned used = round < 10 ? 1 : 1 | (mt_random(&random) & 0x7f);
        unsigned written = round < 5 ? 0x80 : (0x80 | mt_random(&random)) & ~used;
        struct mt_visit visit = {.address = BASE};
        uint64_t before[MT_LINE_WORDS] = {0}, after[MT_LINE_WORDS];
        for (unsigned word = 0; word < MT_LINE_WORDS; word++) {
            visit.touched |= (uint64_t)(used >> word & 1) << 8 * word;
            after[word] = (written | used) >> word & 1;
        }
        struct mt_tally tally = mt_tally_empty_sum();
        mt_tally_exposure(&tally, &(struct mt_exposure){place, PROBES, .visits = PROBES});
        for (int i = 0; i < PROBES; i++) {
            struct mt_probed_line line = mt_probed_line_choose(&visit, &random);
            mt_tally_probe(&tally,
                           &(struct mt_fate_count){
                               .place = place,
                               .fate = written >> line.other & 1 ? MT_FATE_FOREIGN : MT_FATE_OWN,
                               .count = 1,
                               .invalidations = mt_probed_line_weight(&line, before, after)});
        }
        double sum = 0;
        struct mt_sharing_results results = {.found = add_invalidations, .self = &sum};
        mt_sharing_estimate(&tally, &(struct mt_instruction_work){place, VISITS, 0}, 1, &results);
        assert_near(sum, VISITS, 0.12 * VISITS);
        mt_tally_free(&tally);
    }
}

/* Two threads sweep `bytes` each, the second `apart` from the first, in windows of `steps`. */
static struct mt_shared_reuse_row sweep_together(uint64_t bytes, uint64_t apart, uint64_t lead,
                                                 uint64_t steps)
{
    enum { BATCH = 512 };
    struct mt_merged merged = {0};
    struct mt_merged_source sources[2] = {0};
    struct mt_tally tally = mt_tally_empty_sum();
    mt_entry entries[BATCH];
    for (int window = 0; window < 2; window++)
        for (uint64_t position = 0; position < steps; position += BATCH)
            for (uint64_t thread = 0; thread < 2; thread++) {
                for (uint64_t i = 0; i < BATCH; i++)
                    entries[i] = mt_entry_make(BASE + thread * apart +
                                                   ((position + i) * 64 + thread * lead) % bytes,
                                               LOAD);
                struct mt_merged_batch batch = {entries, BATCH, sites, position == 0};
                mt_merged_add(&merged, &sources[thread], &batch, &tally);
            }
    struct mt_sharing_results results = {0};
    mt_sharing_estimate(&tally, &(struct mt_instruction_work){sites[LOAD].place, 1e9, 0}, 1,
                        &results);
    mt_tally_free(&tally);
    mt_stack_free(&merged.stack);
    return results.shared_reuse;
}

static void assert_bounds(const struct mt_shared_reuse_row *reuse, double bytes, double low,
                          double high)
{
    assert_near(mt_threads_miss_ratio(reuse, bytes).low, low, 0.05);
    assert_near(mt_threads_miss_ratio(reuse, bytes).high, high, 0.05);
}

TEST(private_arrays_add_up_in_a_shared_cache)
{
    struct mt_shared_reuse_row reuse = sweep_together(3 * MIB, 3 * MIB, 0, 200000);
    assert_bounds(&reuse, 4 * MIB, 1, 1);
    assert_bounds(&reuse, 8 * MIB, 0, 0);
    assert_near(reuse.own[mt_bit_length(6 * MIB / 64)] / reuse.accesses, 1, 0.05);
}

TEST(one_array_counts_once_and_a_close_follower_hits)
{
    struct mt_shared_reuse_row reuse = sweep_together(3 * MIB, 0, 3 * MIB / 2, 200000);
    assert_bounds(&reuse, 4 * MIB, 0, 0);
    assert_near(reuse.foreign[mt_bit_length(3 * MIB / 64)] / reuse.accesses, 1, 0.05);
    reuse = sweep_together(3 * MIB, 0, 0, 200000);
    assert_bounds(&reuse, 2 * MIB, 0.5, 0.5);
}

TEST(reuse_beyond_the_windows_is_left_open)
{
    struct mt_shared_reuse_row reuse = sweep_together(64 * MIB, 64 * MIB, 0, 50000);
    assert_bounds(&reuse, 4 * MIB, 1, 1);
    assert_bounds(&reuse, 32 * MIB, 0, 1);
}

struct walker {
    uint64_t lines, pace; /* it reads so many random lines of its own in each step */
    struct mt_stack stack;
    struct mt_locality locality;
    double shared_misses;
};

static void walk(struct walker *walker, mt_entry entry, struct mt_stack *shared,
                 uint64_t cache_lines, bool counted)
{
    uint32_t own, together;
    assert_true(mt_stack_touch(&walker->stack, entry, &own));
    assert_true(mt_stack_touch(shared, entry, &together));
    if (!counted)
        return;
    walker->locality.accesses++;
    ++*(own == MT_STACK_FIRST_USE ? &walker->locality.beyond
                                  : &walker->locality.reuse[mt_bit_length(own)]);
    walker->shared_misses += together >= cache_lines;
}

TEST(the_prediction_for_unequal_ranks_matches_a_simulated_cache)
{
    enum { RANKS = 3, CACHE_LINES = 1024, STEPS = 30000 };
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct walker walkers[RANKS] = {0};
        struct mt_tenant tenants[RANKS];
        struct mt_stack shared = {0};
        uint64_t random = seed;
        mt_stack_clear(&shared);
        for (int i = 0; i < RANKS; i++) {
            walkers[i].lines = 128 << mt_random(&random) % 5;
            walkers[i].pace = 1 + mt_random(&random) % 4;
            mt_stack_clear(&walkers[i].stack);
            tenants[i] = (struct mt_tenant){&walkers[i].locality, 1, 1, 0};
        }
        for (int step = 0; step < STEPS; step++)
            for (uint64_t i = 0; i < RANKS; i++)
                for (uint64_t k = 0; k < walkers[i].pace; k++)
                    walk(&walkers[i], (i + 1) * BASE + mt_random(&random) % walkers[i].lines * 64,
                         &shared, CACHE_LINES, step >= STEPS / 2);
        assert_true(mt_share_cache(tenants, RANKS, CACHE_LINES * 64));
        for (int i = 0; i < RANKS; i++) {
            double accesses = walkers[i].locality.accesses;
            assert_near(mt_locality_misses(&walkers[i].locality, tenants[i].bytes) / accesses,
                        walkers[i].shared_misses / accesses, 0.02);
            mt_stack_free(&walkers[i].stack);
        }
        mt_stack_free(&shared);
    }
}

TEST(only_ranks_under_one_cache_of_one_host_compete)
{
    static const char *const homes[][2] = {{"a", "0-7"}, {"b", "0-7"}, {"a", "8-15"}, {"a", "0-7"}};
    struct mt_profile profile;
    struct mt_locality sweep = {.accesses = 1e9};
    sweep.reuse[mt_bit_length(24 * MIB / 64)] = sweep.accesses;
    mt_profile_init(&profile);
    MT_PROFILE_ADD(&profile, cache, .level = 3, .bytes = 32 * MIB, .cpus = 8);
    for (uint64_t rank = 0; rank < MT_LENGTH(homes); rank++) {
        MT_PROFILE_ADD(&profile, rank, .rank = rank,
                       .host = mt_profile_text(&profile, homes[rank][0]), .collecting_s = 1);
        MT_PROFILE_ADD(&profile, tenant, .rank = rank,
                       .cache = mt_profile_text(&profile, homes[rank][1]), .threads = 1,
                       .locality = sweep);
    }
    struct mt_ranks_cache cache = mt_predict_ranks_cache(&profile);
    assert_true(cache.caches == 1 && cache.ranks == 2);
    assert_near(cache.alone, 0, 0);
    assert_near(cache.together, 1, 0.001);
    mt_profile_free(&profile);
}

TEST(invalidations_fall_on_reuses_as_stores_at_random_times_would)
{
    static const int bins[] = {0, 12, 13, 15};
    uint64_t random = 1;
    for (int step = 0; step < 5; step++) {
        double rate = ldexp(1e-5, 2 * step);
        struct mt_locality all = {0}, kept = {0};
        for (int i = 0; i < 100000; i++) {
            int bin = bins[mt_random(&random) % MT_LENGTH(bins)];
            double until_store = -log(1 - mt_random_unit(&random)) / rate;
            bool survives = until_store > ldexp(0.75, bin);
            all.reuse[bin]++, all.accesses++;
            kept.reuse[bin] += survives, kept.accesses += survives;
        }
        struct mt_profile profile;
        mt_profile_init(&profile);
        MT_PROFILE_ADD(&profile, memory, .offset = 1, .locality = all);
        MT_PROFILE_ADD(&profile, sharing, .offset = 1,
                       .invalidations = all.accesses - kept.accesses);
        struct mt_locality found = mt_uninvalidated_locality(&profile);
        assert_near(found.accesses, kept.accesses, 1);
        for (size_t i = 0; i < MT_LENGTH(bins); i++)
            assert_near(found.reuse[bins[i]], kept.reuse[bins[i]], 300);
        mt_profile_free(&profile);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stretch_ends_at_its_limit_of_lines),
        cmocka_unit_test(each_little_used_line_is_posted_in_its_turn_and_a_hot_one_always),
        cmocka_unit_test(updates_side_by_side_invalidate_once_each_in_both_directions),
        cmocka_unit_test(every_reader_suffers_from_a_writer_whenever_it_finishes),
        cmocka_unit_test(threads_that_take_turns_are_seen_but_not_counted_as_in_step),
        cmocka_unit_test(padded_data_and_data_that_is_only_read_never_clash),
        cmocka_unit_test(probes_count_false_sharing_fully_however_few_words_are_written),
        cmocka_unit_test(samples_that_were_given_up_do_not_shorten_the_estimate),
        cmocka_unit_test(private_arrays_add_up_in_a_shared_cache),
        cmocka_unit_test(one_array_counts_once_and_a_close_follower_hits),
        cmocka_unit_test(reuse_beyond_the_windows_is_left_open),
        cmocka_unit_test(the_prediction_for_unequal_ranks_matches_a_simulated_cache),
        cmocka_unit_test(only_ranks_under_one_cache_of_one_host_compete),
        cmocka_unit_test(invalidations_fall_on_reuses_as_stores_at_random_times_would),
    };
    mt_settings.shared_caches = true;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
