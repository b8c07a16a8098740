/* The models of real caches and TLBs against plain ones, and how a report chooses its caches. The
 * page map is tested on a made-up smaps text, since no test can count on getting huge pages. */
#include "unit.h"

#include "model/cache/caches.h"
#include "model/cache/page_map.h"
#include "model/exact/exact.h"
#include "model/kaplan_meier.h"

#include <stdlib.h>
#include <string.h>

enum { LENGTH = 40000, HUGE_OBJECT = 2, OBJECT_BITS = 32 };

static const struct mt_site sites[2] = {[1] = {.place = 8, .size = 8, .load = true}};
static mt_entry entries[LENGTH];

static struct mt_object_range find_object(__attribute__((unused)) void *argument, uint64_t address)
{
    uint64_t object = address >> OBJECT_BITS;
    return (struct mt_object_range){object << OBJECT_BITS, (object + 1) << OBJECT_BITS,
                                    (uint32_t)object, 0, object == HUGE_OBJECT};
}

struct analysis {
    struct mt_locality sum;
    int64_t gap;
};

static void add_origin(void *self, const struct mt_origin *origin,
                       const struct mt_locality *locality)
{
    mt_locality_add(&((struct analysis *)self)->sum, locality);
    ((struct analysis *)self)->gap = origin->collision_gap.value;
}

static void ignore_pair(void *self, const struct mt_origin *use, uint64_t place, double reuses,
                        double distance)
{
    (void)self, (void)use, (void)place, (void)reuses, (void)distance;
}

static struct analysis analyse(struct mt_geometry geometry, uint32_t first_time)
{
    static struct mt_exact exact;
    struct analysis analysis = {0};
    exact = (struct mt_exact){.geometry = geometry, .origins.find_object = find_object};
    assert_true(mt_exact_open(&exact));
    exact.caches.levels[0].now = first_time;
    mt_origins_set_scene(&exact.origins, &(struct mt_scene){.sites = sites});
    for (size_t at = 0; at < LENGTH; at += 1000)
        mt_exact_feed(&exact, entries + at, 1000);
    mt_exact_report(&exact, &(struct mt_locality_sink){add_origin, ignore_pair, &analysis});
    mt_exact_free(&exact);
    return analysis;
}

/* An LRU list of `size` keys, the latest first. Returns whether the key was missing. */
static bool list_misses(uint64_t *list, size_t size, uint64_t key)
{
    size_t at = 0;
    while (at < size - 1 && list[at] != key)
        at++;
    bool missed = list[at] != key;
    memmove(list + 1, list, at * sizeof *list);
    list[0] = key;
    return missed;
}

TEST(the_first_level_misses_as_a_plain_simulation_does)
{
    static const uint32_t all_ways[] = {1, 2, 8, 12, 16};
    for (uint64_t seed = 0; seed < 2 * MT_LENGTH(all_ways); seed++) {
        uint32_t ways = all_ways[seed / 2], sets = seed % 2 ? 64 : 16, lines = sets * ways;
        uint64_t random = seed, by_set[1024] = {0}, whole[1024] = {0};
        double misses = 0, conflicts = 0;
        for (size_t i = 0; i < LENGTH; i++) {
            uint64_t line = 1 + (mt_random(&random) % lines << mt_random(&random) % 3);
            bool missed = list_misses(&by_set[line % sets * ways], ways, line);
            misses += missed;
            conflicts += !list_misses(whole, lines, line) && missed;
            entries[i] = mt_entry_make(line * MT_LINE_BYTES, 1);
        }
        /* Time starts so late that it must be wound back on the way. */
        struct analysis found =
            analyse((struct mt_geometry){.levels = {{lines, ways}}}, (1U << 31) - 16 * LENGTH / 2);
        assert_near(found.sum.real.misses[0], misses, 0);
        if (lines >= MT_CHAIN_GROUP)
            assert_near(found.sum.real.conflicts[0], conflicts, 0);
        assert_true(isnan(mt_locality_tlb_miss_ratio(&found.sum)));
    }
}

/* Loops over a few lines make long chains. Where their lines crowd into one set, a line is evicted
 * in the middle of its chain, and in between the loops come lines that evict old ones. */
TEST(the_first_level_misses_as_a_plain_simulation_does_within_chains)
{
    enum { SETS = 64, WAYS = 8 };
    for (uint64_t seed = 0; seed < 20; seed++) {
        uint64_t random = seed, by_set[SETS * WAYS] = {0}, period = 1, step = 1;
        double misses = 0;
        for (size_t i = 0; i < LENGTH; i++) {
            if (mt_random(&random) % 400 == 0) {
                period = 1 + mt_random(&random) % 70;
                step = UINT64_C(1) << mt_random(&random) % (1 + seed % 7);
            }
            uint64_t line =
                1 + (mt_random(&random) % 8 ? i % period * step : mt_random(&random) % 600 * step);
            misses += list_misses(&by_set[line % SETS * WAYS], WAYS, line);
            entries[i] = mt_entry_make(line * MT_LINE_BYTES, 1);
        }
        struct analysis found = analyse((struct mt_geometry){.levels = {{SETS * WAYS, WAYS}}}, 0);
        assert_near(found.sum.real.misses[0], misses, 0);
    }
}

static struct analysis walk_rows(uint64_t object, uint64_t rows, uint64_t row_bytes)
{
    for (size_t i = 0; i < LENGTH; i++)
        entries[i] = mt_entry_make((object << OBJECT_BITS) + i % rows * row_bytes, 1);
    return analyse((struct mt_geometry){{{512, 8}, {8192, 8}}, 256}, 0);
}

TEST(rows_of_a_page_collide_until_they_are_padded)
{
    struct analysis few = walk_rows(1, 32, 4096), many = walk_rows(1, 400, 4096),
                    padded = walk_rows(1, 400, 4160);
    assert_near(mt_locality_conflict_ratio(&few.sum, 0), 1, 0.01);
    assert_near(mt_locality_conflict_ratio(&few.sum, 1), 0, 0.01);
    assert_int_equal(few.gap, 4096);
    assert_near(mt_locality_conflict_ratio(&many.sum, 1), 1, 0.02);
    assert_true(mt_random_conflicts(&many.sum, 8192 * 64, 8) < 0.001 * LENGTH);
    assert_near(mt_locality_conflict_ratio(&padded.sum, 0), 0, 0);
}

TEST(the_tlb_misses_past_its_entries_unless_the_pages_are_huge)
{
    struct analysis fits = walk_rows(1, 250, 4160), spills = walk_rows(1, 300, 4160),
                    huge = walk_rows(HUGE_OBJECT, 300, 4160);
    assert_near(fits.sum.real.tlb_misses, 250, 0);
    assert_near(mt_locality_tlb_miss_ratio(&spills.sum), 1, 0);
    assert_near(huge.sum.real.tlb_misses, 1, 0);
    assert_near(huge.sum.real.on_huge_pages, LENGTH, 0);
}

TEST(smaps_says_which_mappings_are_huge)
{
    static struct mt_page_map map;
    mt_page_map_parse(
        &map, "00400000-00401000 r-xp 00000000 08:01 12 /bin/a-b\nRss: 4 kB\nTHPeligible: 1\n"
              "10000000-11000000 rw-p 00000000 00:00 0\nRss:  16384 kB\nAnonHugePages:  14336 kB\n"
              "20000000-21000000 rw-p 00000000 00:00 0\nRss:  16384 kB\nAnonHugePages: 2048 "
              "kB\nTHPeligible: 1\n"
              "30000000-31000000 rw-p 00000000 00:00 0\nRss: 0 kB\nTHPeligible:    1\n"
              "a0000000-a1000000 rw-p 00000000 00:0f 3 /anon_hugepage\nKernelPageSize: 2048 "
              "kB\nRss: 0 kB");
    static const struct {
        uint64_t address;
        bool huge;
    } cases[] = {{0x400000, false},   {0x10000000, true}, {0x11000000, false},
                 {0x20800000, false}, {0x30000000, true}, {0xa0ffffff, true}};
    for (size_t i = 0; i < MT_LENGTH(cases); i++)
        assert_int_equal(mt_page_map_is_huge(&map, cases[i].address, 1 << 24), cases[i].huge);
    map.huge_by_default = true;
    assert_true(mt_page_map_is_huge(&map, 0x50000000, 1 << 24));
    assert_false(mt_page_map_is_huge(&map, 0x50000000, 1 << 20));
    assert_false(mt_page_map_is_huge(&map, 0x20000000, 1 << 24));
}

TEST(a_shared_cache_is_divided_among_the_threads_that_ran_on_it)
{
    struct mt_profile profile;
    mt_profile_init(&profile);
    MT_PROFILE_ADD(&profile, rank, .collecting_s = 10);
    MT_PROFILE_ADD(&profile, cache, .level = 1, .bytes = 32 << 10, .cpus = 2);
    MT_PROFILE_ADD(&profile, cache, .level = 2, .bytes = 1 << 20, .cpus = 2);
    MT_PROFILE_ADD(&profile, cache, .level = 3, .bytes = 32 << 20, .cpus = 16);
    assert_near(mt_profile_last_cache_users(&profile), 1, 0);
    MT_PROFILE_ADD(&profile, last_cache, .first_cpu = 0, .cpu_s = 40);
    MT_PROFILE_ADD(&profile, last_cache, .first_cpu = 8, .cpu_s = 40);
    assert_near(mt_profile_last_cache_users(&profile), 4, 0);
    struct mt_caches four = mt_profile_caches(&profile), all = four, measured = four;
    mt_caches_divide(&four, 4, 0);
    assert_int_equal(four.levels[1].bytes, 1 << 20);
    assert_int_equal(four.levels[2].bytes, 8 << 20);
    mt_caches_divide(&all, 40, 0);
    assert_int_equal(all.levels[0].bytes, 16 << 10);
    assert_int_equal(all.levels[2].bytes, 2 << 20);
    mt_caches_divide(&measured, 2, 12 << 20);
    assert_int_equal(measured.levels[2].bytes, 6 << 20);
    assert_int_equal(measured.whole_bytes[2], 32 << 20);
    mt_profile_free(&profile);
}

/* A streaming loop that reloads its array's address is half constant, give or take the noise. */
TEST(noise_does_not_change_the_pattern_of_a_loop)
{
    for (int strided = 1; strided <= 4; strided++)
        for (int constant = 0; constant <= 4; constant++)
            for (int indirect = 0; indirect <= 2; indirect++) {
                struct mt_locality low = {
                    .pattern = {constant * 1.03, strided * 0.97, indirect * 1.03}};
                struct mt_locality high = {
                    .pattern = {constant * 0.97, strided * 1.03, indirect * 0.97}};
                assert_int_equal(mt_locality_pattern(&low),
                                 indirect ? MT_PATTERN_INDIRECT : MT_PATTERN_STRIDED);
                assert_int_equal(mt_locality_pattern(&high), mt_locality_pattern(&low));
            }
    assert_int_equal(mt_locality_pattern(&(struct mt_locality){.pattern = {100, 1}}),
                     MT_PATTERN_CONSTANT);
}

TEST(kaplan_meier_leaves_what_was_never_at_risk)
{
    double reaching[5];
    mt_kaplan_meier(4, (double[]){10, 4, 0, 2}, (double[]){5, 1, 0, 1}, reaching);
    assert_memory_equal(reaching, ((double[]){1, 0.5, 0.375, 0.375, 0.1875}), sizeof reaching);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_level_misses_as_a_plain_simulation_does),
        cmocka_unit_test(the_first_level_misses_as_a_plain_simulation_does_within_chains),
        cmocka_unit_test(rows_of_a_page_collide_until_they_are_padded),
        cmocka_unit_test(the_tlb_misses_past_its_entries_unless_the_pages_are_huge),
        cmocka_unit_test(smaps_says_which_mappings_are_huge),
        cmocka_unit_test(a_shared_cache_is_divided_among_the_threads_that_ran_on_it),
        cmocka_unit_test(noise_does_not_change_the_pattern_of_a_loop),
        cmocka_unit_test(kaplan_meier_leaves_what_was_never_at_risk),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
