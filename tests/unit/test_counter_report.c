/* Event names, derived rates and the summary, from counts that no machine here need produce. */
#include "unit.h"

#include "hpmprof/catalogue.h"
#include "hpmprof/kernel_events.h"
#include "hpmprof/summary.h"

#include <stdlib.h>
#include <string.h>

static struct mt_profile job;

static void add_count(uint64_t rank, const char *event, uint64_t value)
{
    mt_text name = mt_profile_text(&job, event);
    MT_PROFILE_ADD(&job, counter_event, .event = name, .position = name);
    MT_PROFILE_ADD(&job, counter, .rank = rank, .region = mt_profile_text(&job, "solve"),
                   .event = name, .value = value);
}

/* Two ranks that each spent 2 s in "solve". */
static void begin_job(void)
{
    mt_profile_init(&job);
    for (uint64_t rank = 0; rank < 2; rank++)
        MT_PROFILE_ADD(&job, counter_region, .rank = rank, .region = mt_profile_text(&job, "solve"),
                       .calls = 1, .time_s = 2);
}

/* A part that starts with ! must be absent. */
#define assert_summary(...) check_summary((const char *const[]){__VA_ARGS__, NULL})

static void check_summary(const char *const *parts)
{
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    mt_print_job_summary(out, &(struct mt_hpm_summary){&job, 0, true});
    fclose(out);
    for (; *parts; parts++)
        if (**parts == '!' ? strstr(text, *parts + 1) != NULL : !strstr(text, *parts))
            fail_msg("\"%s\" is not true of:\n%s", *parts, text);
    free(text);
    mt_profile_free(&job);
}

TEST(kernel_events_are_known_in_every_spelling)
{
    static const char *const names[] = {"perf::TASK-CLOCK", "task-clock", "PERF::Task_Clock",
                                        "perf::PERF_COUNT_SW_TASK_CLOCK"};
    struct perf_event_attr event = {0};
    for (size_t i = 0; i < MT_LENGTH(names); i++) {
        event.config = UINT64_MAX;
        assert_true(mt_kernel_event(names[i], &event));
        assert_true(event.type == PERF_TYPE_SOFTWARE && event.config == PERF_COUNT_SW_TASK_CLOCK);
        assert_int_equal(mt_catalogue_find(names[i])->quantity, MT_CPU_TIME);
    }
    assert_true(mt_kernel_event("perf::LLC-STORE-MISSES", &event));
    assert_int_equal(event.config, 0x10102);
    assert_false(mt_kernel_event("perf::cycles:k=1", &event));
}

TEST(the_catalogue_has_only_presets_and_kernel_events)
{
    for (const struct mt_named_event *entry = mt_catalogue; entry->name; entry++)
        assert_true(strncmp(entry->name, "PAPI_", 5) == 0 ||
                    mt_kernel_event(entry->name, &(struct perf_event_attr){0}));
}

TEST(rates_are_of_the_sums_and_need_both_inputs)
{
    begin_job();
    add_count(0, "PAPI_TOT_CYC", 1000);
    add_count(1, "PAPI_TOT_CYC", 3000);
    for (uint64_t rank = 0; rank < 2; rank++) {
        add_count(rank, "perf::cpu-cycles", 2000);
        add_count(rank, "perf::instructions", 3000);
        add_count(rank, "PAPI_BR_MSP", 10);
        add_count(rank, "PAPI_DP_OPS", 5000000000);
    }
    assert_summary("  1.000000e+03       0   3.000000e+03       1   2.000000e+03 (PAPI_TOT_CYC)",
                   " 1.5000 instructions per cycle", " 2.5000 double-precision GFlop/s",
                   "!% of branches", "!predicted from", "!memory sampling");
}

TEST(channels_add_up_to_the_bandwidth_of_a_node)
{
    begin_job();
    add_count(1, "skx_unc_imc0::UNC_M_CAS_COUNT:RD:cpu=0", 250000000);
    add_count(1, "skx_unc_imc1::UNC_M_CAS_COUNT:RD:cpu=0", 750000000);
    add_count(1, "skx_unc_imc0::UNC_M_CAS_COUNT:WR:cpu=0", 100000000);
    assert_summary(" 32.0000 GB/s read per node", " 3.2000 GB/s written per node");
}

TEST(predicted_miss_ratios_are_the_regions_own_and_sampling_is_owned_up_to)
{
    begin_job();
    add_count(0, "PAPI_L1_DCA", 1000);
    add_count(0, "PAPI_L1_DCM", 230);
    MT_PROFILE_ADD(&job, cache, .level = 1, .bytes = 32 << 10);
    MT_PROFILE_ADD(&job, cache, .level = 2, .bytes = 1 << 20);
    mt_text context = mt_profile_text(&job, "inside");
    MT_PROFILE_ADD(&job, context, .context = context, .region = mt_profile_text(&job, "solve"));
    MT_PROFILE_ADD(
        &job, memory, .context = context,
        .locality = {.accesses = 100, .exact = 100, .reuse = {80, [12] = 15}, .beyond = 5});
    MT_PROFILE_ADD(&job, memory, .locality = {.accesses = 900, .exact = 900, .beyond = 900});
    MT_PROFILE_ADD(&job, sampling, .traced = 5000, .cpu_s = 4, .added_s = 0.1);
    assert_summary(" 23.0000 % of L1 accesses miss (PAPI_L1_DCM / PAPI_L1_DCA)",
                   " 20.0000 % of L1 accesses miss, as predicted",
                   " 25.0000 % of L2 accesses miss, as predicted", "!L3",
                   "estimated 2.5% of the CPU time");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernel_events_are_known_in_every_spelling),
        cmocka_unit_test(the_catalogue_has_only_presets_and_kernel_events),
        cmocka_unit_test(rates_are_of_the_sums_and_need_both_inputs),
        cmocka_unit_test(channels_add_up_to_the_bandwidth_of_a_node),
        cmocka_unit_test(predicted_miss_ratios_are_the_regions_own_and_sampling_is_owned_up_to),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
