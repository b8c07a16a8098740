/* Single accesses that the hardware measured, on their way to the saved trace and to Mitos. */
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

/* Takes a sample of `thread`. Signal-safe, and quick when nobody wants samples. */
void mt_sample_report(struct mt_thread *thread, const struct mt_sample *sample);

#endif
