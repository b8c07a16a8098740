/* The verdicts of `memtrace doctor --verify`, on made-up profiles of right and faulty sources. */
#include "unit.h"

#include "tools/doctor/verify.h"

#if defined(HAVE_BINUTILS) && defined(HAVE_JANSSON)
static struct mt_profile profile;
static mt_text program, array;

static void begin_profile(const char *source)
{
    mt_profile_free(&profile);
    mt_profile_init(&profile);
    program = mt_profile_text(&profile, "/bin/memtrace");
    array = mt_profile_text(&profile, "array");
    MT_PROFILE_ADD(&profile, job, .executable = program);
    MT_PROFILE_ADD(&profile, object, .object = array, .kind = MT_OBJECT_HEAP);
    MT_PROFILE_ADD(&profile, sampling, .source = mt_profile_text(&profile, source));
}

/* The loop is unrolled once, so two instructions share its loads. */
static bool trace_passes(const char *source, double lost, int bin_error)
{
    struct mt_chase chase = mt_chase_for(MT_SOURCE_PT_LOAD);
    struct mt_locality loads = {.accesses = (double)chase.loads / 2 - lost};
    loads.reuse[mt_bit_length(chase.lines - 1) + bin_error] = loads.accesses;
    begin_profile(source);
    for (uint64_t offset = 0; offset < 2; offset++)
        MT_PROFILE_ADD(&profile, memory, .module = program, .offset = offset, .object = array,
                       .locality = loads);
    return mt_verify_profile(&profile, MT_SOURCE_PT_LOAD).right;
}

static bool samples_pass(uint64_t samples, uint64_t latency, const char *level)
{
    begin_profile("ldlat");
    MT_PROFILE_ADD(&profile, latency, .module = program, .object = array,
                   .level = mt_profile_text(&profile, level), .samples = samples,
                   .cycles = samples * latency);
    return mt_verify_profile(&profile, MT_SOURCE_LDLAT).right;
}

TEST(a_trace_must_have_every_load_at_its_distance_from_the_source_asked_for)
{
    assert_true(trace_passes("pt-load", 0, 0));
    assert_false(trace_passes("pt-load", 1, 0));
    assert_false(trace_passes("pt-load", 0, -1));
    assert_false(trace_passes("soft", 0, 0));
}

TEST(load_samples_must_be_many_slow_and_from_afar)
{
    assert_true(samples_pass(500, 280, "Local RAM"));
    assert_false(samples_pass(3, 280, "Local RAM"));
    assert_false(samples_pass(500, 0, "Local RAM"));
    assert_false(samples_pass(500, 280, "L1"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_must_have_every_load_at_its_distance_from_the_source_asked_for),
        cmocka_unit_test(load_samples_must_be_many_slow_and_from_afar),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#else
#include <stdio.h>

int main(void)
{
    puts("ok 1 # skip built without the offline programs");
}
#endif
