/* The level of memory that served an access, by perf's data_src. */
#ifndef MT_PROFILE_LEVEL_H
#define MT_PROFILE_LEVEL_H

#include "base/compiler.h"

enum mt_source_level {
    MT_LEVEL_UNKNOWN,
    MT_LEVEL_L1,
    MT_LEVEL_FILL_BUFFER,
    MT_LEVEL_L2,
    MT_LEVEL_L3,
    MT_LEVEL_L4,
    MT_LEVEL_OTHER_CACHE, /* of another core in the same NUMA node */
    MT_LEVEL_REMOTE_CACHE,
    MT_LEVEL_LOCAL_RAM,
    MT_LEVEL_REMOTE_RAM,
    MT_LEVEL_EXTENSION, /* CXL or persistent memory */
    MT_LEVEL_UNCACHED,
    MT_LEVEL_PAST_L1, /* the hardware says only what was missed */
    MT_LEVEL_PAST_L3,
};

enum mt_source_level mt_level_of(uint64_t data_source);
const char *mt_level_name(enum mt_source_level level);

#endif
