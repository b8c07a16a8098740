/* Everything that the exact mode finds, against a model that follows the definitions. */
#include "unit.h"

#include "base/random.h"
#include "model/exact/exact.h"

#include <string.h>

enum {
    SITES = 12, /* from 1 */
    OBJECTS = 3,
    CONTEXTS = 2,
    ORIGINS = SITES * OBJECTS * CONTEXTS,
    LINES = 3000,
    OBJECT_BYTES = 20 * MT_LINE_BYTES + 24, /* objects take turns, and share lines */
    LONGEST_BATCH = 9000,
};

static const struct mt_site sites[SITES + 1] = {
    [1] = {.place = 1, .size = 1},     [2] = {.place = 2, .size = 2, .store = true},
    [3] = {.place = 3, .size = 4},     [4] = {.place = 4, .size = 8, .store = true},
    [5] = {.place = 5, .size = 8},     [6] = {.place = 6, .size = 8, .fixed = true},
    [7] = {.place = 7, .size = 10},    [8] = {.place = 8, .size = 16, .store = true},
    [9] = {.place = 9, .size = 32},    [10] = {.place = 10, .size = 64},
    [11] = {.place = 11, .size = 512}, [12] = {.place = 12, .size = 4}};

struct model_line {
    uint64_t address, when, used; /* of its last use; `used` is since it was fetched */
    size_t user, fetcher;         /* ORIGINS for none */
};

struct model {
    struct model_line lines[LINES]; /* latest first */
    size_t line_count, line_limit;
    uint64_t position, dropped;
    struct model_origin {
        struct mt_locality locality;
        double followed, used_bytes;
        struct {
            double reuses, bin_sum;
        } reused_at[SITES + 1];
    } origins[ORIGINS];
};

static struct model model;

static struct mt_object_range find_object(__attribute__((unused)) void *argument, uint64_t address)
{
    uint64_t low = address - address % OBJECT_BYTES;
    return (struct mt_object_range){
        .low = low, .high = low + OBJECT_BYTES, .object = address / OBJECT_BYTES % OBJECTS};
}

static size_t origin_number(uint64_t place, uint32_t object, uint32_t context)
{
    return ((place - 1) * OBJECTS + object) * CONTEXTS + context;
}

static void model_reuse(const struct model_line *line, size_t distance, size_t origin,
                        mt_entry entry)
{
    struct mt_locality *locality = &model.origins[origin].locality;
    unsigned bin = 0, time_bin = 0;
    while (distance >> bin)
        bin++;
    while ((model.position - line->when) >> 2 * (time_bin + 1))
        time_bin++;
    locality->reuse[bin]++;
    locality->time[time_bin]++;
    locality->spatial += line->address != mt_entry_address(entry);
    if (distance >= MT_FAR_LINES) {
        model.origins[line->user].reused_at[mt_entry_site(entry)].reuses++;
        model.origins[line->user].reused_at[mt_entry_site(entry)].bin_sum += bin;
    }
}

static void model_access(mt_entry entry, uint32_t context)
{
    const struct mt_site *site = &sites[mt_entry_site(entry)];
    uint64_t address = mt_entry_address(entry);
    size_t origin = origin_number(site->place, find_object(NULL, address).object, context), at = 0;
    while (at < model.line_count && model.lines[at].address / 64 != address / 64)
        at++;
    model.position++;
    if (at == model.line_limit) {
        model.dropped++;
        return;
    }
    struct model_line line = {.fetcher = ORIGINS};
    model.origins[origin].locality.accesses++;
    model.origins[origin].locality.stores += site->store;
    if (at < model.line_count) {
        line = model.lines[at];
        model_reuse(&line, at, origin, entry);
    } else {
        model.line_count++;
        model.origins[origin].locality.beyond++;
    }
    memmove(model.lines + 1, model.lines, at * sizeof line);
    if (at >= MT_FAR_LINES) { /* a miss in a full cache */
        const struct model_line *victim = &model.lines[MT_FAR_LINES];
        if (victim->fetcher != ORIGINS) {
            model.origins[victim->fetcher].followed++;
            model.origins[victim->fetcher].used_bytes += __builtin_popcountll(victim->used);
        }
        line = (struct model_line){.fetcher = origin};
    }
    for (uint64_t byte = address % 64; byte < MT_MIN(address % 64 + site->size, 64); byte++)
        line.used |= UINT64_C(1) << byte;
    model.lines[0] = (struct model_line){address, model.position, line.used, origin, line.fetcher};
}

static struct model_origin *model_of(const struct mt_origin *origin)
{
    return &model.origins[origin_number(origin->place, origin->object, origin->context)];
}

/* What has been checked is taken from the model, which must be empty in the end. */
static void check_origin(__attribute__((unused)) void *self, const struct mt_origin *origin,
                         const struct mt_locality *found)
{
    struct model_origin *modelled = model_of(origin);
    struct mt_locality *expected = &modelled->locality;
    expected->exact = expected->accesses;
    if (modelled->followed > 0) {
        expected->fetched_lines = expected->beyond;
        for (size_t bin = MT_FAR_BIN; bin < MT_REUSE_BINS; bin++)
            expected->fetched_lines += expected->reuse[bin];
        expected->used_bytes = expected->fetched_lines * modelled->used_bytes / modelled->followed;
    }
    if (mt_origin_pattern(origin) !=
        MT_PATTERNS) /* the votes are a sample, and have their own test */
        expected->pattern[mt_origin_pattern(origin)] = expected->accesses;
    assert_memory_equal(found, expected, sizeof *found);
    expected->accesses = 0;
}

static void check_pair(__attribute__((unused)) void *self, const struct mt_origin *use,
                       uint64_t reuse_place, double reuses, double log2_distance)
{
    model_of(use)->reused_at[reuse_place].reuses -= reuses;
    model_of(use)->reused_at[reuse_place].bin_sum -= reuses * (log2_distance + 0.5);
}

static void check_findings(struct mt_exact *exact)
{
    mt_exact_end_stays(exact);
    mt_exact_report(exact, &(struct mt_locality_sink){check_origin, check_pair, NULL});
    assert_int_equal(exact->dropped, model.dropped);
    for (const struct model_origin *origin = model.origins; origin < model.origins + ORIGINS;
         origin++) {
        assert_near(origin->locality.accesses, 0, 0);
        for (size_t place = 1; place <= SITES; place++) {
            assert_near(origin->reused_at[place].reuses, 0, 0);
            assert_near(origin->reused_at[place].bin_sum, 0, 1e-6);
        }
    }
}

/* Some lines are neighbours, some are scattered, and some differ only in their highest bits. */
static uint64_t address_of(uint64_t line)
{
    return line % 3 == 0   ? line / 3 * MT_LINE_BYTES
           : line % 3 == 1 ? mt_hash(line) & MT_LINE_MASK
                           : line << 36;
}

/* A loop over some lines, with a share of its accesses at random among more or fewer. */
static void make_batch(mt_entry *entries, size_t count, uint64_t *seed)
{
    uint64_t period = 1 + mt_random(seed) % 140, first = mt_random(seed) % LINES;
    uint64_t share = mt_random(seed) % 9;
    for (size_t i = 0; i < count; i++) {
        uint64_t line = (first + i % period) % LINES;
        if (mt_random(seed) % 8 < share) {
            uint64_t range = LINES >> mt_random(seed) % 12;
            line = mt_random(seed) % range;
        }
        uint64_t offset = mt_random(seed) % 2 ? mt_random(seed) % MT_LINE_BYTES : 0;
        entries[i] = mt_entry_make(address_of(line) + offset, 1 + mt_random(seed) % SITES);
    }
}

static void feed_both(struct mt_exact *exact, uint64_t *seed, int batches)
{
    static mt_entry entries[LONGEST_BATCH];
    while (batches--) {
        size_t longest = LONGEST_BATCH >> mt_random(seed) % 4 * 3;
        size_t count = mt_random(seed) % longest;
        struct mt_scene scene = {.sites = sites, .context = mt_random(seed) % CONTEXTS};
        make_batch(entries, count, seed);
        mt_origins_set_scene(&exact->origins, &scene);
        mt_exact_feed(exact, entries, count);
        for (size_t i = 0; i < count; i++)
            model_access(entries[i], scene.context);
    }
}

static void open_both(struct mt_exact *exact, uint32_t line_limit)
{
    *exact = (struct mt_exact){.origins.find_object = find_object, .stack.limit = line_limit};
    assert_true(mt_exact_open(exact));
    model = (struct model){.line_limit = line_limit};
}

TEST(findings_are_the_models_for_any_batches_in_each_version_that_the_cpu_can_run)
{
    struct mt_exact exact;
    open_both(&exact, LINES);
    for (uint64_t round = 0; round < 9; round++) {
        uint64_t seed = round;
        exact.cpu = MT_MIN((enum mt_cpu)(round % (MT_CPU_AVX512 + 1)), mt_cpu_best());
        feed_both(&exact, &seed, round < 3 ? 3 : 100);
        check_findings(&exact);
        mt_exact_clear(&exact);
        model = (struct model){.line_limit = LINES};
    }
    mt_exact_free(&exact);
}

TEST(forgotten_lines_are_new_again)
{
    struct mt_exact exact;
    uint64_t seed = 7;
    open_both(&exact, LINES);
    feed_both(&exact, &seed, 30);
    mt_exact_forget_lines(&exact);
    model.line_count = 0;
    feed_both(&exact, &seed, 30);
    check_findings(&exact);
    mt_exact_free(&exact);
}

TEST(accesses_to_lines_without_room_are_dropped_and_the_rest_stay_exact)
{
    struct mt_exact exact;
    uint64_t seed = 8;
    open_both(&exact, LINES / 2);
    feed_both(&exact, &seed, 60);
    assert_true(model.dropped > 0);
    check_findings(&exact);
    mt_exact_free(&exact);
}

TEST(patterns_are_told_apart)
{
    struct mt_exact exact;
    mt_entry entries[999];
    uint64_t seed = 9;
    open_both(&exact, LINES);
    for (size_t i = 0; i < MT_LENGTH(entries); i += 3) {
        entries[i] = mt_entry_make(8, 1);
        entries[i + 1] = mt_entry_make(i, 2);
        entries[i + 2] = mt_entry_make(mt_random(&seed) % OBJECT_BYTES, 3);
    }
    mt_origins_set_scene(&exact.origins, &(struct mt_scene){.sites = sites});
    mt_exact_feed(&exact, entries, MT_LENGTH(entries));
    const enum mt_pattern patterns[] = {MT_PATTERN_CONSTANT, MT_PATTERN_STRIDED,
                                        MT_PATTERN_INDIRECT};
    for (size_t i = 0; i < MT_LENGTH(patterns); i++) {
        uint16_t origin = mt_origins_of(&exact.origins, entries[i])->origin;
        assert_int_equal(mt_origin_pattern(mt_origin_at(&exact.origins, origin)), patterns[i]);
    }
    mt_exact_free(&exact);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            findings_are_the_models_for_any_batches_in_each_version_that_the_cpu_can_run),
        cmocka_unit_test(forgotten_lines_are_new_again),
        cmocka_unit_test(accesses_to_lines_without_room_are_dropped_and_the_rest_stay_exact),
        cmocka_unit_test(patterns_are_told_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
