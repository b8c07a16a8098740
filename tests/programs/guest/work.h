/* Work that is measured in CPU time, so that ticks land in it however fast the machine is and
 * however much tracing slows it. */
#ifndef MT_TESTS_GUEST_WORK_H
#define MT_TESTS_GUEST_WORK_H

#include "check.h"

#include <pthread.h>
#include <time.h>

static inline double cpu_ms(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

/* Repeats a statement for so many milliseconds of the process's time. */
#define FOR_MS(ms)                                                                                 \
    for (volatile double until = cpu_ms(CLOCK_PROCESS_CPUTIME_ID) + (ms);                          \
         cpu_ms(CLOCK_PROCESS_CPUTIME_ID) < until;)

/* About a microsecond for each sweep. It needs little stack and makes no system call. */
__attribute__((noinline, unused)) static void compute(int sweeps)
{
    enum { CELLS = 32, PASSES = 64 };
    volatile unsigned long cells[CELLS] = {0};
    for (int pass = 0; pass < sweeps * PASSES; pass++)
        for (int i = 0; i < CELLS; i++)
            cells[i] += (unsigned long)i;
    CHECK(cells[CELLS - 1] == (unsigned long)sweeps * PASSES * (CELLS - 1));
}

static inline void compute_ms(double ms)
{
    for (double until = cpu_ms(CLOCK_THREAD_CPUTIME_ID) + ms;
         cpu_ms(CLOCK_THREAD_CPUTIME_ID) < until;)
        compute(50);
}

static inline pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

static inline pthread_t start_small_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, 32768) == 0);
    CHECK(pthread_create(&thread, &attributes, run, argument) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static inline void *join(pthread_t thread)
{
    void *result;
    CHECK(pthread_join(thread, &result) == 0);
    return result;
}

#endif
