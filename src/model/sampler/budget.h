/* Keeps the time that sampling adds to a thread within its share, and says how much each window may
 * add. Every tick earns that share of its time, and every window, tick and trap is paid for from
 * the balance. Signal-safe.
 *
 * Windows come in tiers. Tier 0 is the shortest window, which most ticks get. Tiers 1 to 4 fall on
 * every 4th, 16th, 64th and 256th tick, and each may add four times as much as the one before.
 * So each of them takes the same part of the budget, and all ranks pay at the same moments. */
#ifndef MT_MODEL_SAMPLER_BUDGET_H
#define MT_MODEL_SAMPLER_BUDGET_H

#include "model/sampler/machine.h"

enum { MT_TIERS = 5 };

/* All times are in nanoseconds. */
struct mt_budget {
    double share;   /* of the thread's CPU time, that sampling aims to take */
    double balance; /* earned and not yet spent; negative in debt */
    double income;  /* what a usual tick earns, less the cost of the tick itself */
    double usual;   /* the recent mean of what a tick's shortest window and watches cost, if it has
                       any */
};

/* `percent` is a ceiling; the aim is lower, to leave room for what cannot be measured. */
struct mt_budget mt_budget_start(double percent);

/* A budget that never changes, with which windows are as long as the default one makes them. */
struct mt_budget mt_budget_fixed(void);

/* Earns the tick's share, and pays for the tick and its handling. */
void mt_budget_earn(struct mt_budget *budget, const struct mt_sampler_tick *tick);
void mt_budget_spend(struct mt_budget *budget, double ns);
/* Updates `usual` with one more cost. It does not spend it. */
void mt_budget_observe(struct mt_budget *budget, double ns);

/* `number` counts the instants that may have a window, in the same way on all ranks. This rank has
 * a tick at every `stride`th of them. Ranks may differ in that, since each measures what its ticks
 * cost. */
unsigned mt_tier_of(uint64_t number, unsigned stride);

/* Whether a window of the tier can be paid for now. `needed` is as in coverage.h. */
bool mt_budget_grants(const struct mt_budget *budget, unsigned tier, bool needed);

/* What a window of the tier may add beyond the cost of the shortest. */
double mt_budget_allowance(const struct mt_budget *budget, unsigned tier);

#endif
