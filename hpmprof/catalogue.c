#include "hpmprof/catalogue.h"

#include "hpmprof/kernel_events.h"

#include <string.h>

const struct mt_named_event mt_catalogue[] = {
    {MT_CYCLES, "PAPI_TOT_CYC", "processor cycles"},
    {MT_CYCLES, "perf::CYCLES", "processor cycles"},
    {MT_INSTRUCTIONS, "PAPI_TOT_INS", "instructions"},
    {MT_INSTRUCTIONS, "perf::INSTRUCTIONS", "instructions"},
    {MT_BRANCHES, "PAPI_BR_INS", "branches"},
    {MT_BRANCHES, "perf::BRANCHES", "branches"},
    {MT_BRANCH_MISSES, "PAPI_BR_MSP", "mispredicted branches"},
    {MT_BRANCH_MISSES, "perf::BRANCH-MISSES", "mispredicted branches"},
    {MT_L1_ACCESSES, "PAPI_L1_DCA", "L1 data accesses"},
    {MT_L1_ACCESSES, "PAPI_LST_INS", "loads and stores"},
    {MT_L1_ACCESSES, "perf::L1-DCACHE-LOADS", "L1 data loads"},
    {MT_L1_MISSES, "PAPI_L1_DCM", "L1 data misses"},
    {MT_L1_MISSES, "perf::L1-DCACHE-LOAD-MISSES", "L1 data load misses"},
    {MT_L2_ACCESSES, "PAPI_L2_DCA", "L2 data accesses"},
    {MT_L2_MISSES, "PAPI_L2_DCM", "L2 data misses"},
    {MT_L3_ACCESSES, "PAPI_L3_TCA", "L3 accesses"},
    {MT_L3_ACCESSES, "perf::LLC-LOADS", "last-level cache loads"},
    {MT_L3_MISSES, "PAPI_L3_TCM", "L3 misses"},
    {MT_L3_MISSES, "perf::LLC-LOAD-MISSES", "last-level cache load misses"},
    {MT_TLB_MISSES, "PAPI_TLB_DM", "data TLB misses"},
    {MT_TLB_MISSES, "perf::DTLB-LOAD-MISSES", "data TLB load misses"},
    {MT_DOUBLE_OPERATIONS, "PAPI_DP_OPS", "double-precision operations"},
    {MT_SINGLE_OPERATIONS, "PAPI_SP_OPS", "single-precision operations"},
    {MT_FLOAT_OPERATIONS, "PAPI_FP_OPS", "floating-point operations"},
    {MT_FRONT_STALLS, "PAPI_STL_ICY", "cycles that issued no instruction"},
    {MT_FRONT_STALLS, "perf::STALLED-CYCLES-FRONTEND", "cycles stalled in the front end"},
    {MT_BACK_STALLS, "PAPI_RES_STL", "cycles stalled on a resource"},
    {MT_BACK_STALLS, "perf::STALLED-CYCLES-BACKEND", "cycles stalled in the back end"},
    {MT_CPU_TIME, "perf::TASK-CLOCK", "nanoseconds on a CPU"},
    {MT_PAGE_FAULTS, "perf::PAGE-FAULTS", "page faults"},
    {MT_NO_QUANTITY, NULL, ""},
};

const enum mt_quantity *mt_group_quantities(unsigned group)
{
    static const enum mt_quantity groups[MT_GROUPS][6] = {
        {MT_CYCLES, MT_INSTRUCTIONS, MT_BRANCHES, MT_BRANCH_MISSES},
        {MT_L1_ACCESSES, MT_L1_MISSES, MT_L2_ACCESSES, MT_L2_MISSES, MT_INSTRUCTIONS},
        {MT_L3_ACCESSES, MT_L3_MISSES, MT_TLB_MISSES, MT_INSTRUCTIONS, MT_CYCLES},
        {MT_DOUBLE_OPERATIONS, MT_FLOAT_OPERATIONS, MT_SINGLE_OPERATIONS, MT_INSTRUCTIONS,
         MT_CYCLES},
        {MT_CYCLES, MT_INSTRUCTIONS, MT_FRONT_STALLS, MT_BACK_STALLS},
        [MT_MEMORY_GROUP] = {MT_CYCLES, MT_INSTRUCTIONS},
    };
    return groups[group];
}

static bool same_event(const char *a, const char *b)
{
    struct perf_event_attr first = {0}, second = {0};
    return strcasecmp(a, b) == 0 || (mt_kernel_event(a, &first) && mt_kernel_event(b, &second) &&
                                     first.type == second.type && first.config == second.config);
}

const struct mt_named_event *mt_catalogue_find(const char *name)
{
    static const struct mt_named_event channels[] = {
        {MT_LINES_READ, MT_CHANNEL_EVENT ":RD:", "lines read from a memory channel"},
        {MT_LINES_WRITTEN, MT_CHANNEL_EVENT ":WR:", "lines written to a memory channel"},
    };
    for (size_t i = 0; i < MT_LENGTH(channels); i++)
        if (strcasestr(name, channels[i].name))
            return &channels[i];
    const struct mt_named_event *entry = mt_catalogue;
    while (entry->name && !same_event(name, entry->name))
        entry++;
    return entry;
}
