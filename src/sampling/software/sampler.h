/* One thread's software sampler, which the files of this folder share. Only that thread changes it,
 * with signals blocked. */
#ifndef MT_SAMPLING_SOFTWARE_SAMPLER_H
#define MT_SAMPLING_SOFTWARE_SAMPLER_H

#include "arch/x86_64/tracer/tracer.h"
#include "model/exact/exact.h"
#include "sampling/software/budget.h"
#include "sampling/software/glances.h"
#include "sampling/software/rate.h"
#include "sampling/software/watches.h"
#include "sampling/timer/timer.h"

/* What the report says of the sampling itself. */
struct mt_sampler_counts {
    uint64_t windows, traced;
    unsigned by_tier[MT_TIERS];         /* windows; each tier is dealt out evenly over the groups */
    uint64_t endings[MT_TRACE_ENDINGS]; /* of windows that could not do their work */
    uint64_t unpaid;                    /* ticks that got no window */
    double added_ns, added_before;      /* in all, and up to the last window's end */
    uint64_t own_before;                /* the tracer's own time before these counts began */
    uint64_t starts[MT_WINDOW_STARTS], start_count; /* of long windows */
};

/* The thread's accesses so far: estimated between windows, and counted within them. */
struct mt_access_clock {
    double accesses;
    double rate;          /* the last one measured, per nanosecond */
    double outside;       /* the recent share of ticks that found the thread outside MPI */
    uint64_t cpu_ns;      /* the thread's CPU clock when `accesses` was right */
    double unweighted_ns; /* outside windows and MPI, that no window stands for yet */
    double windowed_ns;   /* of the time since the last tick, in a window */
    double at_last_window;
    uint64_t ticks;
};

/* The window that is open. */
struct mt_sampling {
    bool recording;
    unsigned tier;
    enum mt_trace_mode mode;
    struct mt_rate rate;
    bool overdue;                        /* it was still counting at the next tick */
    struct mt_trace_meter first, latest; /* at the start of this phase, and of this stretch */
    uint64_t phase_began;                /* mt_clock_now */
    uint64_t cpu_ns;                     /* at its start */
    double ns_per_unit;
    double counting_cost, shortest_cost; /* what it had added when each of those ended */
    bool glance;                         /* opened it, so it is no uniform sample of the run */
    double thinning;
    double rate_before; /* the access clock's */
    double native_ns;   /* that it stands for */
};

struct mt_sampler {
    struct mt_thread *thread;
    struct mt_tracer *tracer; /* NULL if the thread cannot be traced */
    struct mt_trace_client client;
    bool tried, exact_mode;
    unsigned generation;
    uint64_t random;
    struct mt_sampler_counts counts;

    uint64_t instant, position; /* of the open window */
    bool transported;

    struct mt_exact exact;

    struct mt_tick tick; /* the latest */
    uint64_t tick_cpu_ns;
    struct mt_budget budget;
    struct mt_glances glances;
    struct mt_access_clock clock;
    double detour_ns; /* for each of the meter's */
    struct mt_sampling sampling;
    struct mt_evidence evidence;
    struct mt_window window;
    struct mt_watches watches;
    double usual_unresolved; /* the recent mean square root of mt_window_unresolved */
    uint64_t offered_at;     /* the tick after which hardware last offered a watch */
};

/* sampler.c */

/* The thread's sampler, opened if need be and with current data; or NULL. */
struct mt_sampler *mt_sampler_get(struct mt_thread *thread);
/* Whether a window may go on. */
bool mt_sampler_wanted(const struct mt_sampler *sampler);
void mt_sampler_begin(struct mt_sampler *sampler, uint64_t instant);
/* Opens the transport, if there is one, for the open window. */
enum mt_trace_mode mt_sampler_start_recording(struct mt_sampler *sampler);

/* sampling.c: everything but the exact mode */

void mt_sampling_reset(struct mt_sampler *sampler);
void mt_sampling_tick(struct mt_sampler *sampler, const struct mt_tick *tick);
void mt_sampling_glance(struct mt_sampler *sampler, const struct mt_tick *glance);
struct mt_trace_order mt_sampling_next(struct mt_sampler *sampler);
bool mt_sampling_recorded(struct mt_sampler *sampler, const mt_entry *entries, size_t count);
/* Returns whether the window did its work. */
bool mt_sampling_ended(struct mt_sampler *sampler);
void mt_sampling_spend(struct mt_sampler *sampler, double ns);

/* access_clock.c */

uint64_t mt_thread_cpu_ns(void);
double mt_access_clock_read(const struct mt_sampler *sampler, uint64_t cpu_ns);
/* At a tick outside any window. */
void mt_access_clock_advance(struct mt_sampler *sampler, uint64_t cpu_ns);
void mt_sampler_offer_watch(struct mt_sampler *sampler, const struct mt_candidate *candidate);
bool mt_sampler_trapped(struct mt_sampler *sampler, const siginfo_t *info, uintptr_t pc);

/* export.c */

void mt_samplers_collect(struct mt_profile *profile);

#endif
