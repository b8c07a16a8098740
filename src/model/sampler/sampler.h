/* Decides when and for how long one thread is traced, and turns what the windows and watchpoints
 * see into evidence (docs/internals/estimator.md). It is driven by the calls below, and knows the
 * machine only through machine.h. Signal-safe; one thread at a time may call it.
 *
 * A window has two phases. It first counts accesses, to learn for how many of them the tick's time
 * stands. It then records them: MT_SHORTEST_WINDOW, and as many more as the budget allows. At its
 * end it hands cache lines that it did not see again to the watchpoints. */
#ifndef MT_MODEL_SAMPLER_SAMPLER_H
#define MT_MODEL_SAMPLER_SAMPLER_H

#include "model/sampler/access_clock.h"
#include "model/sampler/budget.h"
#include "model/sampler/coverage.h"
#include "model/sampler/rate.h"
#include "model/sampler/watches.h"

struct mt_sampler_options {
    double overhead; /* the budget, in percent */
    int64_t period; /* if positive, there is no budget, and a window opens after so many accesses */
    double period_ns; /* if positive too, it opens after so much CPU time instead */
    uint32_t most_origins;
    uint64_t seed;
};

/* The window that is open. Costs are nanoseconds that it has added to the thread's time. */
struct mt_open_window {
    bool open, recording;
    unsigned tier, group;
    struct mt_code_piece *piece; /* in which it opened */
    struct mt_rate rate;
    bool overdue;                           /* it was still counting when the next tick came */
    struct mt_tracing_totals first, latest; /* at the start of this phase, and of this stretch */
    uint64_t began_cpu_ns;
    double native_ns; /* the time outside windows that it stands for */
    uint64_t recorded;
    double counting_ns;   /* the application's own time in the counting phase */
    double counting_cost; /* of the first phase */
    double shortest_cost; /* of recording up to MT_SHORTEST_WINDOW; 0 until then */
    bool idle;            /* counting met no access, so there is nothing to record */
    bool code_weighed;    /* the machine has been told what the recorded code stands for */
};

/* All that a reset forgets, apart from the evidence and the watches. */
struct mt_sampler_state {
    struct mt_sampler_tick tick; /* the latest, but with the usual `handling_ns` */
    double usual_handling_ns;    /* the mean of recent ticks */
    uint64_t tick_cpu_ns;        /* the thread's CPU clock at that tick */
    struct mt_budget budget;
    struct mt_access_clock clock;
    struct mt_open_window current;

    double unpaid_ns;       /* of the latest ticks that needed a window and got none */
    double windowed_ns;     /* how much of the time since the last tick was spent in a window */
    double last_window_end; /* on the access clock */
    double detour_ns;       /* the recent mean of the machine's */
    double usual_need;      /* the recent mean of what windows left for the watchpoints */
    uint64_t next_offer;    /* the tick from which on a hardware sample may be watched again */

    uint64_t windows, windows_by_tier[MT_TIERS];
    uint64_t unpaid;     /* ticks whose window the budget could not pay for */
    double added_ns;     /* to the thread's time, not counting the kernel's part of the ticks */
    double added_before; /* the same at the end of the last window */
    struct mt_code_coverage coverage;
};

struct mt_sampler {
    struct mt_sampler_machine machine;
    struct mt_sampler_options options;
    uint64_t random;
    struct mt_sampler_state state;
    struct mt_evidence evidence;
    struct mt_window window;
    struct mt_watches watches;
};

/* What the open window should do next. */
struct mt_stretch_order {
    bool record;       /* or else count */
    uint64_t accesses; /* about how many; 0 ends the window */
};

/* In a zeroed struct, first set `machine`, `options` and the evidence's find_object. False without
 * memory. */
bool mt_sampler_open(struct mt_sampler *sampler);

/* Forgets all that was gathered. No window may be open. */
void mt_sampler_reset(struct mt_sampler *sampler);

/* Returns whether a window opens. If so, the machine calls mt_sampler_next before each stretch of
 * it, gives what it records to mt_sampler_record, and calls mt_sampler_end at the end. */
bool mt_sampler_tick(struct mt_sampler *sampler, const struct mt_sampler_tick *tick);

struct mt_stretch_order mt_sampler_next(struct mt_sampler *sampler);

/* Call mt_origins_set_scene on the evidence's origins first. Returns whether more are wanted. */
bool mt_sampler_record(struct mt_sampler *sampler, const mt_entry *entries, size_t count);

/* `wanted` is false if collection went off meanwhile. Returns whether the window did its work. */
bool mt_sampler_end(struct mt_sampler *sampler, bool wanted);

/* A watchpoint has trapped; `place` is as for mt_watches_hit. */
void mt_sampler_trap(struct mt_sampler *sampler, unsigned watchpoint, uint64_t place);

/* Offers an access that hardware has sampled, to be watched for its reuse. */
void mt_sampler_offer(struct mt_sampler *sampler, uint64_t place, uint32_t object,
                      uint64_t address);

#endif
