/* The events planned for several generations of CPU. Files in tests/programs/hardware/machines
 * stand in for their sysfs, and no event is opened. */
#include "unit.h"

#include "arch/x86_64/tracer/transport.h"
#include "sampling/hardware/channel.h"
#include "sampling/hardware/pmu.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char folder[] = "/tmp/memtrace-plan-XXXXXX", root[128];
static struct mt_settings settings;
static struct mt_plan plan;
static struct mt_obstacle obstacle;

static int shell(const char *format, const char *first, const char *second)
{
    char command[512];
    snprintf(command, sizeof command, format, first, second);
    return system(command);
}

static void use_machine(const char *descriptions)
{
    static int count;
    snprintf(root, sizeof root, "%s/%d", folder, count++);
    assert_int_equal(shell("\"$SRCDIR\"/tests/programs/hardware/machine %s %s", root, descriptions),
                     0);
    settings = (struct mt_settings){.system_root = root, .latency_threshold = 30};
}

static bool plans(enum mt_source source)
{
    return mt_plan_source(&plan, source, &settings, &obstacle);
}

static void assert_event(const struct perf_event_attr *event, unsigned type, uint64_t config,
                         uint64_t config1)
{
    assert_int_equal(event->type, type);
    assert_int_equal(event->config, config);
    assert_int_equal(event->config1, config1);
}

TEST(nehalem_samples_loads_only)
{
    use_machine("nehalem");
    assert_true(plans(MT_SOURCE_LDLAT));
    assert_int_equal(plan.count, 1);
    assert_event(&plan.channels[0].attributes, 4, 0x100b, 30);
    assert_int_equal(plan.channels[0].attributes.precise_ip, 1);
    assert_false(plans(MT_SOURCE_PT_LOAD));
    assert_string_equal(obstacle.cause, "this machine offers no Intel PT");
}

TEST(skylake_has_pebs_but_no_ptwrite)
{
    use_machine("skylake");
    settings.latency_period = 4000;
    assert_true(plans(MT_SOURCE_LDLAT));
    assert_int_equal(plan.count, 2);
    assert_event(&plan.channels[0].attributes, 4, 0x1cd, 30);
    assert_event(&plan.channels[1].attributes, 4, 0x82d0, 0);
    assert_int_equal(plan.channels[0].attributes.sample_period, 4000);
    assert_int_equal(plan.channels[0].attributes.precise_ip, 2);
    assert_true(plan.channels[0].attributes.exclude_kernel);
    assert_true(!plan.channels[0].led && plan.channels[1].stores);
    assert_false(plans(MT_SOURCE_PT_TIME));
    assert_string_equal(obstacle.cause, "this CPU has Intel PT but not PTWRITE");
}

TEST(sapphire_rapids_loads_follow_the_auxiliary_event)
{
    use_machine("sapphire-rapids");
    assert_true(plans(MT_SOURCE_LDLAT));
    assert_true(plan.channels[0].led);
    assert_event(&plan.channels[0].leader, 4, 0x8203, 0);
    assert_true(plan.channels[0].leader.disabled && !plan.channels[0].attributes.disabled);
    assert_event(&plan.channels[1].attributes, 4, 0x2cd, 0);
}

TEST(pt_records_ptwrite_with_its_address_and_no_branches)
{
#if !defined(HAVE_LIBIPT) || !defined(HAVE_ZYDIS)
    skip();
#endif
    use_machine("sapphire-rapids");
    assert_true(plans(MT_SOURCE_PT_LOAD));
    assert_event(&plan.channels[0].attributes, 11, 0x1021, 0);
    assert_true(plan.channels[0].aux);
}

TEST(a_hybrid_cpu_gets_events_on_both_kinds_of_core)
{
    use_machine("alder-lake");
    assert_true(plans(MT_SOURCE_LDLAT));
    assert_int_equal(plan.count, 4);
    assert_true(plan.channels[0].led && !plan.channels[2].led);
    assert_event(&plan.channels[2].attributes, 10, 0x5d0, 30);
    assert_event(&plan.channels[3].attributes, 10, 0x6d0, 0);
}

TEST(counters_without_pebs_are_explained)
{
    use_machine("skylake without-pebs");
    assert_false(plans(MT_SOURCE_LDLAT));
    assert_non_null(strstr(obstacle.cause, "without PEBS"));
}

TEST(ibs_leaves_the_kernel_out_only_with_swfilt)
{
    use_machine("zen4");
    settings.latency_period = 4001;
    assert_true(plans(MT_SOURCE_LDLAT));
    assert_event(&plan.channels[0].attributes, 11, 1 << 19, 0);
    assert_int_equal(plan.channels[0].attributes.sample_period, 4016);
    assert_false(plan.channels[0].attributes.exclude_kernel);

    use_machine("zen4 with-swfilt");
    assert_true(plans(MT_SOURCE_LDLAT));
    assert_true(plan.channels[0].attributes.exclude_kernel);
    assert_int_equal(plan.channels[0].attributes.config2, 1);
}

TEST(spe_filters_in_hardware_within_its_limits)
{
    use_machine("neoverse-v2");
    settings.latency_period = 10;
    settings.latency_threshold = 65535;
    assert_true(plans(MT_SOURCE_LDLAT));
    assert_event(&plan.channels[0].attributes, 9, 0x600010000, 0);
    assert_int_equal(plan.channels[0].attributes.config2, 0xfff);
    assert_int_equal(plan.channels[0].attributes.sample_period, 1024);
    assert_true(plan.channels[0].aux && plan.arm_data_sources);
}

TEST(a_field_may_lie_in_two_ranges_of_bits)
{
    struct perf_event_attr event = {0};
    use_machine("zen4");
    assert_true(mt_pmu_set_terms(&(struct mt_pmu){root, "cpu"}, "event=0x28F", &event));
    assert_int_equal(event.config, 0x20000008f);
    assert_false(mt_pmu_set_terms(&(struct mt_pmu){root, "cpu"}, "event=1,umask=2", &event));
}

TEST(the_least_buffer_for_pt_holds_a_batch_of_the_longest_packets)
{
    enum { PTW = 10, LONGEST_FUP = 9, SYNCHRONISATION = 64, BETWEEN = 2048 };
    use_machine("sapphire-rapids");
    if (!plans(MT_SOURCE_PT_LOAD)) {
        assert_non_null(strstr(obstacle.cause, "built without"));
        return;
    }
    size_t packets = (size_t)MT_TRANSPORT_BATCH * (PTW + LONGEST_FUP);
    assert_true(plan.channels[0].least_aux_bytes >= packets + packets / BETWEEN * SYNCHRONISATION);
    assert_true(plan.channels[0].bytes <= (size_t)516 * 1024 / 2);
}

TEST(a_thread_on_every_cpu_stays_within_the_locked_memory)
{
    use_machine("alder-lake");
    assert_true(plans(MT_SOURCE_LDLAT));
    assert_true(plan.count * (plan.channels[0].bytes + 4096) <= 516 * 1024);
    settings.latency_buffer = 4096;
    assert_true(plans(MT_SOURCE_LDLAT));
    assert_int_equal(plan.channels[0].bytes, 4096 * 64);
}

TEST(a_refusal_names_the_setting_to_ask_for)
{
    use_machine("");
    shell("mkdir -p %s/proc/sys/kernel && echo 2 >%s/proc/sys/kernel/perf_event_paranoid", root,
          root);
    mt_explain_refusal(&obstacle, root, EACCES, 1);
    assert_string_equal(obstacle.cause, "kernel.perf_event_paranoid is 2");
    assert_non_null(strstr(obstacle.remedy, "perf_event_paranoid=1"));
    mt_explain_refusal(&obstacle, root, EPERM, 2);
    assert_non_null(strstr(obstacle.remedy, "container"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nehalem_samples_loads_only),
        cmocka_unit_test(skylake_has_pebs_but_no_ptwrite),
        cmocka_unit_test(sapphire_rapids_loads_follow_the_auxiliary_event),
        cmocka_unit_test(pt_records_ptwrite_with_its_address_and_no_branches),
        cmocka_unit_test(a_hybrid_cpu_gets_events_on_both_kinds_of_core),
        cmocka_unit_test(counters_without_pebs_are_explained),
        cmocka_unit_test(ibs_leaves_the_kernel_out_only_with_swfilt),
        cmocka_unit_test(spe_filters_in_hardware_within_its_limits),
        cmocka_unit_test(a_field_may_lie_in_two_ranges_of_bits),
        cmocka_unit_test(the_least_buffer_for_pt_holds_a_batch_of_the_longest_packets),
        cmocka_unit_test(a_thread_on_every_cpu_stays_within_the_locked_memory),
        cmocka_unit_test(a_refusal_names_the_setting_to_ask_for),
    };
    if (!mkdtemp(folder))
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    return shell("%s %s", "rm -r", folder) || failures;
}
