/* Ticks on every thread, at the instants of the schedule. Each gives the modules a `pc_sample`.
 * They are timed in the thread's own CPU time, so they never interrupt a blocking call.
 * docs/internals/time.md describes them, and the other samples of this folder. */
#ifndef MT_SAMPLING_TIMER_TIMER_H
#define MT_SAMPLING_TIMER_TIMER_H

#include "runtime/session/thread.h"

/* Asks for ticks, which are otherwise on only with a memory source or in libmemtrace. Call it
 * between mt_thread_enter and mt_thread_leave, in a module's `start` or any time after. */
void mt_timer_want(void);

struct mt_tick {
    uint64_t instant;   /* on the schedule */
    unsigned stride;    /* 1, or 2 if ticks come only at even instants */
    uint64_t cpu_ns;    /* the time in user code that this tick stands for */
    uint64_t period_ns; /* the mean of that */
    uint64_t cost_ns;   /* the kernel's part of a tick, and the observer's time since the last */
    uintptr_t pc;
    uint64_t began; /* mt_clock_now at the end of what `cost_ns` covers */
};

/* Sets the one function that may open a window at a tick. It must be signal-safe. */
void mt_timer_drive(void (*driver)(struct mt_thread *, const struct mt_tick *));

/* The thread's ticks so far: the CPU time that they stand for, and what they cost the kernel. */
void mt_timer_totals(const struct mt_thread *thread, double *cpu_s, double *cost_s);

#endif
