/* The affinity of pieces of memory, against its definitions worked out the slow way. */
#include "unit.h"

#include "base/random.h"
#include "tools/analyze/affinity.h"

#include <math.h>

enum { SAMPLES = 20, LENGTH = 60, PIECES = 7 };
static size_t trace[SAMPLES][LENGTH];

static size_t next_of(const size_t *sample, size_t after, size_t piece)
{
    size_t at = after + 1;
    while (at < LENGTH && sample[at] != piece)
        at++;
    return at;
}

static struct mt_affinity by_definition(size_t first, size_t second)
{
    double accesses = 0, followed = 0, gaps = 0, densities = 0, reusing = 0;
    for (size_t s = 0; s < SAMPLES; s++) {
        size_t earliest = LENGTH, latest = 0, enclosed = 0;
        for (size_t at = 0; at < LENGTH; at++) {
            if (trace[s][at] != first)
                continue;
            accesses++;
            earliest = MT_MIN(earliest, at);
            latest = at;
            size_t next = next_of(trace[s], at, second);
            if (next < next_of(trace[s], at, first)) {
                followed++;
                gaps += (double)(next - at - 1);
            }
        }
        for (size_t at = earliest; at < latest; at++)
            enclosed += trace[s][at] == second;
        reusing += earliest < latest;
        densities += earliest < latest ? (double)enclosed / (double)(latest - earliest + 1) : 0;
    }
    return (struct mt_affinity){(uint64_t)accesses, followed / accesses, gaps / followed,
                                densities / reusing};
}

static void assert_same(double found, double expected)
{
    assert_true(isnan(expected) ? isnan(found) : fabs(found - expected) < 1e-9);
}

TEST(random_traces_give_what_the_definitions_give)
{
    for (uint64_t seed = 1; seed <= 30; seed++) {
        uint64_t random = seed;
        struct mt_affinities *affinities = mt_affinities_open();
        for (size_t s = 0; s < SAMPLES; s++) {
            /* From samples that use two pieces to those that hardly use any. */
            size_t choices = 2 + mt_random(&random) % (4 * seed);
            for (size_t at = 0; at < LENGTH; at++) {
                size_t piece = mt_random(&random) % choices;
                mt_affinities_add(affinities, trace[s][at] = piece < PIECES ? piece : MT_NO_PIECE);
            }
            mt_affinities_end_sample(affinities);
        }
        for (size_t i = 0; i < PIECES; i++)
            for (size_t j = (i + 1) % PIECES; j != i; j = (j + 1) % PIECES) {
                struct mt_affinity found = mt_affinity_of(affinities, i, j);
                struct mt_affinity expected = by_definition(i, j);
                assert_int_equal(found.accesses, expected.accesses);
                assert_same(found.anticipation, expected.anticipation);
                assert_same(found.gap, expected.gap);
                assert_same(found.density, expected.density);
            }
        mt_affinities_close(affinities);
    }
}

TEST(a_long_gap_counts_for_a_fifth)
{
    assert_same(mt_gap_discount(48), 1);
    assert_same(mt_gap_discount(49), 0.8);
    assert_same(mt_gap_discount(1e6), 0.2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_traces_give_what_the_definitions_give),
        cmocka_unit_test(a_long_gap_counts_for_a_fifth),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
