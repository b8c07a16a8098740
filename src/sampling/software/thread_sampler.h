/* One thread's part of the software source: its tracer, and the sampler or the exact analysis that
 * the tracer feeds. This is the real machine behind model/sampler/machine.h. Only the thread itself
 * changes it, with signals blocked. Signal-safe. */
#ifndef MT_SAMPLING_SOFTWARE_THREAD_SAMPLER_H
#define MT_SAMPLING_SOFTWARE_THREAD_SAMPLER_H

#include "arch/x86_64/tracer/tracer.h"
#include "model/exact/exact.h"
#include "model/sampler/sampler.h"
#include "profile/profile.h"
#include "sampling/timer/timer.h"
#include "sampling/watchpoint.h"

/* What the report says of the tracing itself. */
struct mt_tracing_counts {
    uint64_t windows, traced;
    uint64_t endings[MT_TRACE_ENDINGS]; /* of windows that could not do their work */
    uint64_t own_before;                /* the tracer's own time before these counts began */
    uint64_t starts[MT_WINDOW_STARTS], start_count; /* of the latest long windows */
};

struct mt_thread_sampler {
    struct mt_thread *thread;
    struct mt_tracer *tracer; /* NULL if the thread cannot be traced */
    struct mt_trace_client client;
    bool tried; /* to open the tracer */
    bool exact_mode;
    unsigned generation; /* the session's, when the counts began */
    struct mt_tracing_counts counts;

    /* The open window. */
    bool begun, recording, transported;
    uint64_t instant, position;
    double ns_per_unit; /* of mt_clock_now; it stays fixed while a window is open */

    struct mt_exact exact;     /* in the exact mode */
    struct mt_sampler sampler; /* otherwise */
    struct mt_watchpoint watchpoints[MT_MOST_WATCHES];
};

/* The thread's, opened if need be and cleared if collection has been reset; or NULL. */
struct mt_thread_sampler *mt_thread_sampler_get(struct mt_thread *thread);

/* The same only if it is open already. Any thread may ask. */
struct mt_thread_sampler *mt_thread_sampler_opened(const struct mt_thread *thread);

/* May open a window. In the exact mode it always does, unless one is open. */
void mt_thread_sampler_tick(struct mt_thread_sampler *self, const struct mt_tick *tick);

/* Returns whether one of its watchpoints sent the signal, which found the thread at `pc`. */
bool mt_thread_sampler_trap(struct mt_thread_sampler *self, const siginfo_t *info, uintptr_t pc);

/* Ends the window and the watches, because the thread or the session ends. */
void mt_thread_sampler_stop(struct mt_thread_sampler *self);

#endif
