#include "sampling/hardware/plan.h"

#include "arch/x86_64/tracer/transport.h"
#include "base/format.h"
#include "sampling/hardware/pmu.h"

#include <time.h>

/* PEBS counts loads over the threshold, or stores. IBS and SPE count all operations, and only IBS
 * pays an interrupt for each sample. */
enum {
    PEBS_PERIOD = 20011,
    PEBS_STORE_PERIOD = 1000003,
    IBS_PERIOD = 1000000,
    SPE_PERIOD = 262144
};
enum { IBS_PERIOD_UNIT = 16, IBS_LEAST_PERIOD = 144, PEBS_LEAST_THRESHOLD = 3 };
enum { SAMPLE_BYTES = 64, ARM_IMPLEMENTER = 0x41 };
/* An access takes a PTW packet of 10 bytes and a FUP packet of up to 9. The CPU adds padding, and
 * some 60 bytes for synchronisation in every 2 KiB. The buffer's size is a power of two. */
enum { PT_BYTES_PER_ACCESS = 32 };

bool mt_obstruct(struct mt_obstacle *obstacle, const char *remedy, const char *cause, ...)
{
    va_list arguments;
    va_start(arguments, cause);
    mt_format_list(obstacle->cause, sizeof obstacle->cause, cause, arguments);
    va_end(arguments);
    obstacle->remedy = remedy;
    return false;
}

const char *mt_mechanism_name(enum mt_mechanism mechanism)
{
    static const char *const names[] = {"Intel PT", "Intel PEBS", "AMD IBS", "Arm SPE"};
    return names[mechanism];
}

bool mt_tracer_is_built(__attribute__((unused)) struct mt_obstacle *obstacle)
{
#ifdef HAVE_ZYDIS
    return true;
#else
    return mt_obstruct(obstacle, "on x86-64, install libzydis-dev and build memtrace again",
                       "memtrace was built without its tracer");
#endif
}

static bool not_understood(const struct mt_pmu *pmu, struct mt_obstacle *obstacle)
{
    return mt_obstruct(obstacle, "ask for a newer kernel",
                       "the kernel's description of the %s PMU lacks a field that is needed",
                       pmu->name);
}

static struct mt_channel_plan *add_channel(struct mt_plan *plan, const struct mt_pmu *pmu)
{
    struct mt_channel_plan *channel = &plan->channels[plan->count++];
    channel->attributes = (struct perf_event_attr){
        .type = (uint32_t)mt_pmu_number(pmu, "type", 0), .disabled = 1, .exclude_kernel = 1};
    return channel;
}

static void ask_for_samples(struct perf_event_attr *attributes, uint64_t period)
{
    attributes->sample_period = period;
    attributes->sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |
                              PERF_SAMPLE_CPU | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
    attributes->use_clockid = 1;
    attributes->clockid = CLOCK_MONOTONIC;
    /* Nobody waits for it. With 0, PEBS would hold samples back past the end of their region. */
    attributes->wakeup_events = 1024;
}

static uint64_t period_or(const struct mt_settings *settings, uint64_t usual)
{
    return settings->latency_period > 0 ? (uint64_t)settings->latency_period : usual;
}

static bool plan_pt(struct mt_plan *plan, struct mt_obstacle *obstacle)
{
    static const char cpus[] = "use an Intel CPU with PTWRITE (Sapphire Rapids, Alder Lake, Gemini "
                               "Lake or later), outside a virtual machine";
    const struct mt_pmu pmu = {plan->root, "intel_pt"};
    if (!mt_pmu_has(&pmu, "type"))
        return mt_obstruct(obstacle, cpus, "this machine offers no Intel PT");
    if (mt_pmu_number(&pmu, "caps/ptwrite", 0) != 1)
        return mt_obstruct(obstacle, cpus, "this CPU has Intel PT but not PTWRITE");
#ifndef HAVE_LIBIPT
    return mt_obstruct(obstacle, "install libipt-dev and build memtrace again",
                       "memtrace was built without libipt");
#endif
    if (!mt_tracer_is_built(obstacle))
        return false;
    plan->mechanism = MT_MECHANISM_PT;
    struct mt_channel_plan *channel = add_channel(plan, &pmu);
    channel->aux = true;
    channel->least_aux_bytes = (size_t)MT_TRANSPORT_BATCH * PT_BYTES_PER_ACCESS;
    /* Without pt=1, the kernel turns branch tracing on whatever `branch` says. */
    return mt_pmu_set_terms(&pmu, "pt=1,branch=0,ptw=1,fup_on_ptw=1", &channel->attributes) ||
           not_understood(&pmu, obstacle);
}

static struct mt_channel_plan *add_pebs_channel(struct mt_plan *plan, const struct mt_pmu *pmu,
                                                uint64_t period)
{
    struct mt_channel_plan *channel = add_channel(plan, pmu);
    ask_for_samples(&channel->attributes, period);
    channel->attributes.precise_ip = (unsigned)MT_MIN(2, mt_pmu_number(pmu, "caps/max_precise", 2));
    return channel;
}

static bool plan_pebs(struct mt_plan *plan, const struct mt_pmu *pmu,
                      const struct mt_settings *settings, struct mt_obstacle *obstacle)
{
    if (mt_pmu_number(pmu, "caps/max_precise", 2) < 1)
        return mt_obstruct(obstacle, "run outside the virtual machine, or ask for PEBS in it",
                           "the CPU's counters are offered without PEBS");
    plan->mechanism = MT_MECHANISM_PEBS;
    struct mt_channel_plan *loads = add_pebs_channel(plan, pmu, period_or(settings, PEBS_PERIOD));
    if (!mt_pmu_set_event(pmu, "mem-loads", &loads->attributes) ||
        !mt_pmu_set(pmu, "ldlat", MT_MAX(plan->threshold, PEBS_LEAST_THRESHOLD),
                    &loads->attributes))
        return not_understood(pmu, obstacle);

    /* Where the kernel lists this event, it refuses data sources to a group that lacks it. */
    loads->leader = (struct perf_event_attr){.type = loads->attributes.type,
                                             .disabled = 1,
                                             .exclude_kernel = 1,
                                             .use_clockid = 1,
                                             .clockid = CLOCK_MONOTONIC};
    loads->led = mt_pmu_set_event(pmu, "mem-loads-aux", &loads->leader);
    loads->attributes.disabled = !loads->led;

    if (!mt_pmu_has(pmu, "events/mem-stores"))
        return true;
    /* Stores pass no threshold, so the loads' period would give far more samples of them. */
    uint64_t period = period_or(settings, PEBS_PERIOD) * PEBS_STORE_PERIOD / PEBS_PERIOD;
    struct mt_channel_plan *stores = add_pebs_channel(plan, pmu, period);
    stores->stores = true;
    return mt_pmu_set_event(pmu, "mem-stores", &stores->attributes) ||
           not_understood(pmu, obstacle);
}

static void plan_ibs(struct mt_plan *plan, const struct mt_pmu *pmu,
                     const struct mt_settings *settings)
{
    plan->mechanism = MT_MECHANISM_IBS;
    struct perf_event_attr *attributes = &add_channel(plan, pmu)->attributes;
    uint64_t period = MT_ROUND_UP(period_or(settings, IBS_PERIOD), IBS_PERIOD_UNIT);
    ask_for_samples(attributes, MT_MAX(period, IBS_LEAST_PERIOD));
    mt_pmu_set(pmu, "cnt_ctl", 1, attributes); /* count operations, where it can, not cycles */
    attributes->exclude_kernel = mt_pmu_set(pmu, "swfilt", 1, attributes);
}

static bool plan_spe(struct mt_plan *plan, const struct mt_pmu *pmu,
                     const struct mt_settings *settings, struct mt_obstacle *obstacle)
{
    int64_t midr = mt_system_number(plan->root,
                                    "/sys/devices/system/cpu/cpu0/regs/identification/midr_el1", 0);
    plan->mechanism = MT_MECHANISM_SPE;
    plan->arm_data_sources = (midr >> 24 & 0xff) == ARM_IMPLEMENTER;
    struct mt_channel_plan *channel = add_channel(plan, pmu);
    channel->aux = true;
    channel->attributes.sample_period = MT_MAX(
        period_or(settings, SPE_PERIOD), (uint64_t)mt_pmu_number(pmu, "caps/min_interval", 0));
    return (mt_pmu_set_terms(pmu, "load_filter,store_filter,jitter", &channel->attributes) &&
            mt_pmu_set(pmu, "min_latency", plan->threshold, &channel->attributes)) ||
           not_understood(pmu, obstacle);
}

static bool plan_loads(struct mt_plan *plan, const struct mt_settings *settings,
                       struct mt_obstacle *obstacle)
{
    const struct mt_pmu ibs = {plan->root, "ibs_op"}, spe = {plan->root, "arm_spe_0"};
    plan->threshold = (uint64_t)settings->latency_threshold;
    if (mt_pmu_has(&spe, "type"))
        return plan_spe(plan, &spe, settings, obstacle);
    if (mt_pmu_has(&ibs, "type")) {
        plan_ibs(plan, &ibs, settings);
        return true;
    }
    /* A thread may move between the kinds of core of a hybrid CPU, so it gets events on each. */
    static const char *const cores[] = {"cpu", "cpu_core", "cpu_atom"};
    for (size_t i = 0; i < MT_LENGTH(cores) && plan->count + 2 <= MT_MOST_CHANNELS; i++) {
        const struct mt_pmu pmu = {plan->root, cores[i]};
        if (mt_pmu_has(&pmu, "events/mem-loads") && !plan_pebs(plan, &pmu, settings, obstacle))
            return false;
    }
    return plan->count ||
           mt_obstruct(obstacle,
                       "use a machine that is not virtual or, on Arm, ask for the arm_spe_pmu "
                       "module and for kpti=off",
                       "this machine offers no Intel PEBS, AMD IBS or Arm SPE");
}

/* All of a user's processes on a node share an allowance of perf_event_mlock_kb for each CPU. With
 * a thread on every CPU, taking half of that each leaves room for header pages and other tools. */
static void size_buffers(struct mt_plan *plan, const struct mt_settings *settings)
{
    int64_t per_cpu = mt_system_number(plan->root, "/proc/sys/kernel/perf_event_mlock_kb", 516);
    size_t share = (size_t)MT_MIN(MT_MAX(per_cpu, 0), 2048) * 1024 / 2 / plan->count;
    if (plan->mechanism != MT_MECHANISM_PT && settings->latency_buffer > 0)
        share = (size_t)1 << mt_bit_length((uint64_t)settings->latency_buffer * SAMPLE_BYTES - 1);
    for (size_t i = 0; i < plan->count; i++)
        plan->channels[i].bytes = MT_MAX(share, plan->channels[i].least_aux_bytes);
}

bool mt_plan_source(struct mt_plan *plan, enum mt_source source, const struct mt_settings *settings,
                    struct mt_obstacle *obstacle)
{
    *plan = (struct mt_plan){.root = settings->system_root ? settings->system_root : ""};
    if (source == MT_SOURCE_LDLAT ? !plan_loads(plan, settings, obstacle)
                                  : !plan_pt(plan, obstacle))
        return false;
    size_buffers(plan, settings);
    return true;
}
