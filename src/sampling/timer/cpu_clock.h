/* The kernel's clocks of CPU time, for any thread of this process. Signal-safe. */
#ifndef MT_SAMPLING_TIMER_CPU_CLOCK_H
#define MT_SAMPLING_TIMER_CPU_CLOCK_H

#include "base/compiler.h"

#include <time.h>

/* The numbers are Linux's. The first two advance only at the kernel's own timer interrupts. */
enum mt_cpu_clock { MT_CPU_SAMPLED, MT_CPU_SAMPLED_USER, MT_CPU_EXACT };

/* The id of a thread's clock, as pthread_getcpuclockid builds it; the process's if `tid` is 0. */
static inline clockid_t mt_cpu_clock_id(int tid, enum mt_cpu_clock kind)
{
    enum { OF_A_THREAD = 4 };
    return (clockid_t)(~(unsigned)tid << 3 | (tid ? OF_A_THREAD : 0) | kind);
}

/* 0 if the thread has ended. */
static inline uint64_t mt_cpu_clock_ns(int tid, enum mt_cpu_clock kind)
{
    struct timespec time = {0, 0};
    clock_gettime(mt_cpu_clock_id(tid, kind), &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

#endif
