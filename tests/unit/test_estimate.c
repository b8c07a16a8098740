/* The estimator against the exact analysis, on made-up programs. Windows are cut from their traces,
 * and a search ahead stands in for the watchpoints. */
#include "unit.h"

#include "model/estimate/estimate.h"
#include "model/estimate/timeline.h"
#include "model/exact/exact.h"

enum { LENGTH = 1 << 21, SITES = 8, OBJECT_BITS = 32 };
enum { SWEEP = 1, STRIDE, GATHER, SCALAR, REREAD };

static mt_entry trace[LENGTH];
static size_t length; /* the program repeats this much for ever */
static struct mt_site sites[SITES];
static uint64_t object_bytes[4];

struct result {
    struct mt_locality all, by_site[SITES];
    double pairs[SITES][SITES];
};

static void access_word(unsigned site, uint64_t object, uint64_t word)
{
    sites[site] =
        (struct mt_site){.place = site * 4096, .size = 8, .load = true, .fixed = site == SCALAR};
    trace[length++] = mt_entry_make((object << OBJECT_BITS) + 8 * word, site);
}

static void add_loop(unsigned site, uint64_t object, uint64_t lines, uint64_t passes)
{
    uint64_t seed = lines;
    object_bytes[object] = lines * MT_LINE_BYTES;
    while (passes--)
        for (uint64_t i = 0; i < (site == SWEEP ? 8 * lines : lines); i++) {
            access_word(site, object,
                        site == SWEEP    ? i
                        : site == GATHER ? mt_random(&seed) % (8 * lines)
                                         : 8 * i);
            if (site == GATHER)
                access_word(SCALAR, 0, i % 3);
        }
}

/* Near, middle and far reuse, in phases; two loops take turns on one array. */
static void make_program(void)
{
    length = 0;
    add_loop(SWEEP, 1, 300, 150);
    add_loop(STRIDE, 2, 90000, 1);
    add_loop(GATHER, 3, 12000, 16);
    add_loop(REREAD, 2, 90000, 1);
}

static struct mt_object_range find_object(void *argument, uint64_t address)
{
    uint64_t object = address >> OBJECT_BITS;
    (void)argument;
    return (struct mt_object_range){object << OBJECT_BITS, (object + 1) << OBJECT_BITS,
                                    (uint32_t)object, object_bytes[object]};
}

static void add_origin(void *self, const struct mt_origin *origin,
                       const struct mt_locality *locality)
{
    struct result *result = self;
    mt_locality_add(&result->all, locality);
    mt_locality_add(&result->by_site[origin->place / 4096], locality);
}

static void add_pair(void *self, const struct mt_origin *use, uint64_t reuse, double reuses,
                     __attribute__((unused)) double log2_distance)
{
    ((struct result *)self)->pairs[use->place / 4096][reuse / 4096] += reuses;
}

/* Of one repetition after the first. */
static struct result exact_result(void)
{
    static struct mt_exact exact;
    struct result first = {0}, both = {0};
    exact = (struct mt_exact){.origins.find_object = find_object};
    assert_true(mt_exact_open(&exact));
    mt_origins_set_scene(&exact.origins, &(struct mt_scene){.sites = sites});
    for (int round = 0; round < 2; round++) {
        for (size_t at = 0; at < length; at += 4096)
            mt_exact_feed(&exact, trace + at, MT_MIN(length - at, (size_t)4096));
        mt_exact_report(&exact,
                        &(struct mt_locality_sink){add_origin, add_pair, round ? &both : &first});
    }
    for (size_t i = 0; i < sizeof both / sizeof(double); i++)
        ((double *)&both)[i] -= ((double *)&first)[i];
    mt_exact_free(&exact);
    return both;
}

static struct mt_unresolved run_window(struct mt_window *window, size_t start, size_t size)
{
    for (size_t part; size; start += part, size -= part) {
        part = MT_MIN(size, length - start % length);
        mt_window_feed(window, trace + start % length, part);
    }
    return mt_window_end(window);
}

static void watch_one(struct mt_window *window, size_t from, struct mt_watch *watch)
{
    struct mt_candidate line = mt_window_candidate(window, mt_window_unresolved(window));
    size_t at = from % length, waited = 0;
    for (; mt_entry_address(trace[at]) / 8 != line.address / 8; waited++)
        at = at + 1 < length ? at + 1 : 0;
    *watch = (struct mt_watch){.origin = line.origin,
                               .group = (uint8_t)line.group,
                               .first_octave = (uint8_t)(mt_time_octave(line.age) + 1),
                               .reused = true,
                               .weight = line.weight,
                               .time = line.age + (double)waited / line.parts,
                               .depth = line.depth,
                               .reuse_place = sites[mt_entry_site(trace[at])].place};
    watch->samples[0].from = (float)line.age;
}

/* Windows are `gap` accesses apart on average; every fourth is longer, and so on. */
static struct result estimate(uint64_t seed, size_t windows, size_t gap, bool with_watches)
{
    static struct mt_evidence evidence;
    static struct mt_window window;
    static struct mt_timeline timeline;
    static size_t armed_at[1024];
    struct result result = {0};
    evidence = (struct mt_evidence){.origins.find_object = find_object};
    assert_true(mt_evidence_open(&evidence, 8192));
    mt_origins_set_scene(&evidence.origins, &(struct mt_scene){.sites = sites});
    timeline.count = 0;
    for (size_t i = 1; i <= windows; i++) {
        size_t start = i * gap + mt_random(&seed) % gap;
        size_t size = (size_t)MT_SHORTEST_WINDOW << MT_MIN(__builtin_ctzll(i), 6);
        assert_true(mt_window_begin(&window, &evidence, (double)(gap - MT_MIN(size, gap)),
                                    (unsigned)(i + i / 8 + i / 64), mt_random(&seed)));
        struct mt_unresolved cold = run_window(&window, start, size);
        mt_timeline_add(&timeline, (double)start, (double)(start + size), &cold);
        if (!with_watches || !(mt_window_unresolved(&window) > 0))
            continue;
        armed_at[evidence.watch_count] = start + size;
        watch_one(&window, start + size, mt_evidence_add_watch(&evidence, 0));
    }
    for (size_t i = 0; i < evidence.watch_count; i++) {
        struct mt_watch *watch = &evidence.watches[i];
        double from = (double)armed_at[i], used = from - watch->samples[0].from;
        mt_timeline_sample(&timeline, used, from, used + watch->time, watch);
    }
    assert_true(
        mt_estimate_report(&evidence, &(struct mt_locality_sink){add_origin, add_pair, &result}));
    mt_evidence_free(&evidence);
    return result;
}

static double accuracy(const struct mt_locality *a, const struct mt_locality *b)
{
    double apart = fabs(a->beyond / a->accesses - b->beyond / b->accesses);
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++)
        apart += fabs(a->reuse[bin] / a->accesses - b->reuse[bin] / b->accesses);
    return 1 - apart / 2;
}

TEST(a_program_with_phases_is_estimated_site_by_site)
{
    make_program();
    struct result exact = exact_result();
    for (uint64_t seed = 1; seed <= 3; seed++) {
        struct result sampled = estimate(seed, 400, 150000, true);
        assert_near(accuracy(&sampled.all, &exact.all), 1, 0.1);
        assert_near(sampled.all.accesses, 400 * 150000.0, 2e6);
        for (unsigned site = SWEEP; site <= SCALAR; site++)
            assert_near(accuracy(&sampled.by_site[site], &exact.by_site[site]), 1, 0.25);
    }
}

TEST(patterns_used_bytes_and_pairs_are_those_of_the_program)
{
    make_program();
    struct result results[] = {exact_result(), estimate(4, 400, 150000, true)};
    for (const struct result *result = results; result < results + 2; result++) {
        const struct mt_locality *stride = &result->by_site[STRIDE],
                                 *sweep = &result->by_site[SWEEP];
        assert_int_equal(mt_locality_pattern(stride), MT_PATTERN_STRIDED);
        assert_int_equal(mt_locality_pattern(&result->by_site[GATHER]), MT_PATTERN_INDIRECT);
        assert_int_equal(mt_locality_pattern(&result->by_site[SCALAR]), MT_PATTERN_CONSTANT);
        assert_near(stride->used_bytes / stride->fetched_lines, 8, 1e-6);
        assert_near(stride->spatial, 0, 0);
        assert_near(sweep->spatial / sweep->accesses, 1, 0.01);
        assert_near(result->pairs[STRIDE][REREAD] / result->by_site[REREAD].accesses, 1, 0.35);
        assert_near(result->pairs[STRIDE][STRIDE], 0, 0);
    }
}

TEST(reuse_that_nothing_measured_is_beyond_and_not_guessed)
{
    length = 0;
    add_loop(STRIDE, 1, 1500000, 1);
    struct result blind = estimate(1, 200, 400000, false), watched = estimate(1, 200, 400000, true);
    assert_near(blind.all.beyond / blind.all.accesses, 1, 1e-9);
    assert_near(watched.all.reuse[21] / watched.all.accesses, 1, 1e-9);
}

TEST(intervals_hold_the_exact_miss_ratio_about_as_often_as_they_claim)
{
    enum { RUNS = 40, SIZES = 3 };
    make_program();
    struct result exact = exact_result();
    double held = 0, widths = 0;
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        struct result sampled = estimate(100 + seed, 128, 700000, true);
        for (int size = 0; size < SIZES; size++) {
            double bytes = ldexp(32768, 3 * size),
                   truth = mt_locality_miss_ratio(&exact.all, bytes).value;
            struct mt_estimate ratio = mt_locality_miss_ratio(&sampled.all, bytes);
            assert_false(ratio.too_short);
            held += ratio.low <= truth && truth <= ratio.high;
            widths += (ratio.high - ratio.low) / truth;
        }
    }
    print_message("held %g of %d, mean width %g\n", held, RUNS * SIZES, widths / (RUNS * SIZES));
    assert_near(held / (RUNS * SIZES), 0.95, 0.05);
    assert_true(widths / (RUNS * SIZES) < 0.9);
    struct result brief = estimate(1, 5, 700000, true);
    assert_true(mt_locality_miss_ratio(&brief.all, 32768).too_short);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_program_with_phases_is_estimated_site_by_site),
        cmocka_unit_test(patterns_used_bytes_and_pairs_are_those_of_the_program),
        cmocka_unit_test(reuse_that_nothing_measured_is_beyond_and_not_guessed),
        cmocka_unit_test(intervals_hold_the_exact_miss_ratio_about_as_often_as_they_claim),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
