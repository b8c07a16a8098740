#include "sampling/hardware/sample.h"

/* Named here because older kernel headers lack it. */
#define SAMPLE_WEIGHT_STRUCT (UINT64_C(1) << 24)

bool mt_sample_parse(const struct mt_record *record, uint64_t sample_type,
                     struct mt_load_sample *sample)
{
    uint64_t cpu = 0, weight = 0, unused;
    *sample = (struct mt_load_sample){
        .user = (record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER};
    /* In the kernel's order, one word each. */
    const struct {
        uint64_t bits, *value;
    } fields[] = {
        {PERF_SAMPLE_IDENTIFIER, &unused},
        {PERF_SAMPLE_IP, &sample->ip},
        {PERF_SAMPLE_TID, &unused},
        {PERF_SAMPLE_TIME, &sample->time_ns},
        {PERF_SAMPLE_ADDR, &sample->address},
        {PERF_SAMPLE_ID, &unused},
        {PERF_SAMPLE_STREAM_ID, &unused},
        {PERF_SAMPLE_CPU, &cpu},
        {PERF_SAMPLE_PERIOD, &unused},
        {PERF_SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, &weight},
        {PERF_SAMPLE_DATA_SRC, &sample->data_source},
    };
    size_t used = 0;
    for (size_t i = 0; i < MT_LENGTH(fields); i++) {
        if (!(sample_type & fields[i].bits))
            continue;
        if (sizeof record->header + (used + 1) * sizeof(uint64_t) > record->header.size)
            return false;
        *fields[i].value = record->words[used++];
        sample_type &= ~fields[i].bits;
    }
    sample->cpu = (uint32_t)cpu;
    sample->latency = (uint32_t)weight;
    return sample_type == 0;
}
