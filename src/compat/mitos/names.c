#include "compat/mitos/names.h"

#include "profile/level.h"

#include <linux/perf_event.h>

static const char UNKNOWN[] = "Not Available";

const char *mt_mitos_level_name(uint64_t data_source)
{
    union perf_mem_data_src source = {.val = data_source};
    switch (mt_level_of(data_source)) {
    case MT_LEVEL_UNKNOWN:
        return UNKNOWN;
    case MT_LEVEL_REMOTE_CACHE:
        return source.mem_lvl & PERF_MEM_LVL_REM_CCE2 ? "Remote Cache 2 Hops"
                                                      : "Remote Cache 1 Hops";
    case MT_LEVEL_REMOTE_RAM:
        return source.mem_lvl & PERF_MEM_LVL_REM_RAM2 ? "Remote RAM 2 Hops" : "Remote RAM 1 Hop";
    case MT_LEVEL_UNCACHED:
        return source.mem_lvl & PERF_MEM_LVL_IO ? "I/O Memory" : "Uncached Memory";
    default:
        return mt_level_name(mt_level_of(data_source));
    }
}

const char *mt_mitos_hit_name(uint64_t data_source)
{
    union perf_mem_data_src source = {.val = data_source};
    if (source.mem_lvl & PERF_MEM_LVL_HIT)
        return "Hit";
    return source.mem_lvl & PERF_MEM_LVL_MISS ? "Miss" : UNKNOWN;
}
