/* One access that the hardware measured, as the modules' `hardware_sample` hook gets it. */
#ifndef MT_RUNTIME_SESSION_SAMPLES_H
#define MT_RUNTIME_SESSION_SAMPLES_H

#include "runtime/session/thread.h"

struct mt_sample {
    uintptr_t ip, address;
    uint64_t time_ns;     /* CLOCK_MONOTONIC */
    uint64_t data_source; /* perf's data_src */
    uint32_t latency;     /* cycles; 0 if not measured */
    uint32_t cpu;
};

#endif
