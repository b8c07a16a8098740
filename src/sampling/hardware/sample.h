/* A load or store that the hardware sampled. Pure. */
#ifndef MT_SAMPLING_HARDWARE_SAMPLE_H
#define MT_SAMPLING_HARDWARE_SAMPLE_H

#include "profile/level.h"
#include "sampling/hardware/ring.h"

struct mt_load_sample {
    uint64_t ip, address;
    uint64_t time_ns;     /* 0 if unknown */
    uint64_t data_source; /* a union perf_mem_data_src */
    uint32_t latency;     /* in cycles; 0 if it was not measured */
    uint32_t cpu;
    bool user; /* taken in user mode */
};

/* Reads a PERF_RECORD_SAMPLE. False if it is too short, or if `sample_type` has fields of varying
 * length. */
bool mt_sample_parse(const struct mt_record *record, uint64_t sample_type,
                     struct mt_load_sample *sample);

static inline bool mt_sample_is(const struct mt_load_sample *sample, unsigned operations)
{
    return sample->data_source >> PERF_MEM_OP_SHIFT & operations;
}

#endif
