/* What the models of real caches need to know of a CPU. */
#ifndef MT_MODEL_CACHE_GEOMETRY_H
#define MT_MODEL_CACHE_GEOMETRY_H

#include "profile/locality.h"

/* A zeroed struct, or a zeroed level, switches that part of the models off. */
struct mt_geometry {
    struct mt_cache_shape {
        uint32_t lines, ways;
    } levels[MT_SET_LEVELS];
    uint32_t tlb_entries; /* of the last level, the one whose misses walk the page tables */
};

#endif
