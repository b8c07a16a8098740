#include "profile/level.h"

#include <linux/perf_event.h>

/* Named here because older kernel headers lack them. */
enum { NUMBER_L2_BUFFER = 5, NUMBER_MEMORY_CACHE = 6, NUMBER_UNCACHED = 8, NUMBER_CXL, NUMBER_IO };
enum { HOPS_SHIFT = 43, HOPS_MASK = 7, SAME_NODE = 1 };

static enum mt_source_level level_by_number(unsigned number, bool remote)
{
    switch (number) {
    case PERF_MEM_LVLNUM_L1:
        return MT_LEVEL_L1;
    case PERF_MEM_LVLNUM_LFB:
    case NUMBER_L2_BUFFER:
        return MT_LEVEL_FILL_BUFFER;
    case PERF_MEM_LVLNUM_L2:
        return remote ? MT_LEVEL_REMOTE_CACHE : MT_LEVEL_L2;
    case PERF_MEM_LVLNUM_L3:
        return remote ? MT_LEVEL_REMOTE_CACHE : MT_LEVEL_L3;
    case PERF_MEM_LVLNUM_L4:
    case NUMBER_MEMORY_CACHE:
        return remote ? MT_LEVEL_REMOTE_CACHE : MT_LEVEL_L4;
    case PERF_MEM_LVLNUM_ANY_CACHE:
        return remote ? MT_LEVEL_REMOTE_CACHE : MT_LEVEL_OTHER_CACHE;
    case PERF_MEM_LVLNUM_RAM:
        return remote ? MT_LEVEL_REMOTE_RAM : MT_LEVEL_LOCAL_RAM;
    case PERF_MEM_LVLNUM_PMEM:
    case NUMBER_CXL:
        return MT_LEVEL_EXTENSION;
    case NUMBER_UNCACHED:
    case NUMBER_IO:
        return MT_LEVEL_UNCACHED;
    default:
        return MT_LEVEL_UNKNOWN;
    }
}

/* The older encoding. */
static enum mt_source_level level_by_bits(unsigned bits)
{
    static const struct {
        unsigned bits;
        enum mt_source_level level;
    } levels[] = {
        {PERF_MEM_LVL_IO | PERF_MEM_LVL_UNC, MT_LEVEL_UNCACHED},
        {PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2, MT_LEVEL_REMOTE_RAM},
        {PERF_MEM_LVL_LOC_RAM, MT_LEVEL_LOCAL_RAM},
        /* Before Zen 4, AMD's IBS cannot tell its L3 from another cache of the same node, and Linux
         * sets both bits. The L3 is by far the commoner. */
        {PERF_MEM_LVL_L3, MT_LEVEL_L3},
        {PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2, MT_LEVEL_REMOTE_CACHE},
        {PERF_MEM_LVL_L2, MT_LEVEL_L2},
        {PERF_MEM_LVL_LFB, MT_LEVEL_FILL_BUFFER},
        {PERF_MEM_LVL_L1, MT_LEVEL_L1},
    };
    for (size_t i = 0; i < MT_LENGTH(levels); i++)
        if (bits & levels[i].bits)
            return levels[i].level;
    return MT_LEVEL_UNKNOWN;
}

enum mt_source_level mt_level_of(uint64_t data_source)
{
    union perf_mem_data_src source = {.val = data_source};
    /* The bits are the more exact where there are any. For remote RAM on Intel's CPUs up to
     * Broadwell, Linux gives the number of a remote L3, and for AMD's L3 that of "any cache". */
    enum mt_source_level level = level_by_bits(source.mem_lvl);
    if (level == MT_LEVEL_UNKNOWN || (source.mem_remote && level < MT_LEVEL_REMOTE_CACHE))
        level = level_by_number(source.mem_lvl_num, source.mem_remote);
    if (level == MT_LEVEL_REMOTE_CACHE && (data_source >> HOPS_SHIFT & HOPS_MASK) == SAME_NODE)
        level = MT_LEVEL_OTHER_CACHE;
    if ((source.mem_lvl & (PERF_MEM_LVL_HIT | PERF_MEM_LVL_MISS)) != PERF_MEM_LVL_MISS)
        return level;
    if (level == MT_LEVEL_L1 || level == MT_LEVEL_L2)
        return MT_LEVEL_PAST_L1;
    return level == MT_LEVEL_L3 ? MT_LEVEL_PAST_L3 : level;
}

const char *mt_level_name(enum mt_source_level level)
{
    static const char *const names[] = {
        [MT_LEVEL_UNKNOWN] = "Unknown",
        [MT_LEVEL_L1] = "L1",
        [MT_LEVEL_FILL_BUFFER] = "LFB",
        [MT_LEVEL_L2] = "L2",
        [MT_LEVEL_L3] = "L3",
        [MT_LEVEL_L4] = "L4",
        [MT_LEVEL_OTHER_CACHE] = "Other cache",
        [MT_LEVEL_REMOTE_CACHE] = "Remote cache",
        [MT_LEVEL_LOCAL_RAM] = "Local RAM",
        [MT_LEVEL_REMOTE_RAM] = "Remote RAM",
        [MT_LEVEL_EXTENSION] = "CXL or PMEM",
        [MT_LEVEL_UNCACHED] = "Uncached",
        [MT_LEVEL_PAST_L1] = "L1 miss",
        [MT_LEVEL_PAST_L3] = "L3 miss",
    };
    return names[level];
}
