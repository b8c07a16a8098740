/* A load or store that the hardware sampled, and the level of memory that served it. Pure. */
#ifndef MT_SOURCES_HARDWARE_SAMPLE_H
#define MT_SOURCES_HARDWARE_SAMPLE_H

#include "sources/hardware/ring.h"

struct mt_load_sample {
    uint64_t ip, address;
    uint64_t time_ns;     /* 0 if unknown */
    uint64_t data_source; /* a union perf_mem_data_src */
    uint32_t latency;     /* in cycles; 0 if it was not measured */
    uint32_t cpu;
    bool user; /* taken in user mode */
};

enum mt_level {
    MT_LEVEL_UNKNOWN,
    MT_LEVEL_L1,
    MT_LEVEL_FILL_BUFFER,
    MT_LEVEL_L2,
    MT_LEVEL_L3,
    MT_LEVEL_L4,
    MT_LEVEL_OTHER_CACHE,
    MT_LEVEL_REMOTE_CACHE,
    MT_LEVEL_LOCAL_RAM,
    MT_LEVEL_REMOTE_RAM,
    MT_LEVEL_EXTENSION, /* CXL or persistent memory */
    MT_LEVEL_UNCACHED,
    MT_LEVEL_PAST_L1, /* the hardware says only what was missed */
    MT_LEVEL_PAST_L3,
};

/* Reads a PERF_RECORD_SAMPLE. False if it is too short, or if `sample_type` has fields of varying
 * length. */
bool mt_sample_parse(const struct mt_record *record, uint64_t sample_type,
                     struct mt_load_sample *sample);

enum mt_level mt_level_of(uint64_t data_source);
const char *mt_level_name(enum mt_level level);

static inline bool mt_sample_is(const struct mt_load_sample *sample, unsigned operations)
{
    return sample->data_source >> PERF_MEM_OP_SHIFT & operations;
}

#endif
