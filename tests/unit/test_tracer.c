/* The differential test of the tracer: random programs run natively and translated, and must agree
 * in registers, flags, memory and addresses. Arguments give another number of programs, and
 * of how many of them one is also interrupted at random instructions. */
#include "unit.h"

#ifdef HAVE_ZYDIS
#include "tests/unit/tracer/traced.h"

#include <stdlib.h>

/* Stepping through translated code takes most of the time, so only some programs get that. */
static uint64_t programs = 48, stepped_every = 4;

static void print_totals(void)
{
    static const char *const names[FAMILIES] = {"integer", "atomic", "SSE",    "AVX2",  "AVX-512",
                                                "x87",     "string", "gather", "branch"};
    print_message("# %lu programs, %lu traced runs, %lu addresses, %lu flushes, %lu faults, "
                  "%lu signals\n",
                  programs, totals.runs, totals.accesses, totals.flushes, totals.faults,
                  totals.signals);
    for (size_t family = 0; family < FAMILIES; family++)
        print_message("# %lu %s instructions in one run of each\n", oracle.executed[family],
                      names[family]);
}

TEST(random_programs_run_as_they_do_natively)
{
    assert_int_equal(open_tracers(), 0);
    for (uint64_t seed = 0; seed < programs; seed++) {
        load_program(seed);
        consult_oracle();
        for (int watching = 0; watching < WATCHINGS; watching++)
            for (int disturbance = 0; disturbance <= (seed % stepped_every ? FAULTS : SIGNALS);
                 disturbance++) {
                const char *difference = compare_traced(seed, watching, disturbance);
                if (difference)
                    fail_msg("seed %lu, watching %d, disturbance %d: %s", seed, watching,
                             disturbance, difference);
            }
    }
    print_totals();
    for (size_t family = 0; family < FAMILIES; family++)
        assert_true(oracle.executed[family] > programs || !cpu_runs(family));
    assert_true(totals.flushes > programs && totals.faults > programs && totals.signals > programs);
}

int main(int argc, char **argv)
{
    if (argc > 1)
        programs = strtoull(argv[1], NULL, 10);
    if (argc > 2)
        stepped_every = MT_MAX(strtoull(argv[2], NULL, 10), 1U);
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_programs_run_as_they_do_natively)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#else

TEST(built_without_the_tracer)
{
    skip();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(built_without_the_tracer)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

#endif
