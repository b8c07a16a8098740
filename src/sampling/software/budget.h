/* Keeps the time that sampling adds to a thread within its share, and says how much each window may
 * add. Every tick gets the shortest window. Every 4th, 16th, 64th and 256th instant of the schedule
 * gets one that may add four times as much as the tier before, so all ranks pay at the same time.
 */
#ifndef MT_SAMPLING_SOFTWARE_BUDGET_H
#define MT_SAMPLING_SOFTWARE_BUDGET_H

#include "sampling/timer/timer.h"

enum { MT_TIERS = 5 };

/* All times are in nanoseconds. */
struct mt_budget {
    double share;   /* of the thread's CPU time, that is aimed at */
    double balance; /* earned and not spent */
    double stride;  /* instants to a tick */
    double income;  /* of a usual tick, less the tick's own cost */
    double usual; /* what a tick's shortest window and its share of the watches have added lately */
};

/* `percent` is a ceiling; the aim is lower, to leave room for what cannot be measured. */
struct mt_budget mt_budget_start(double percent);

void mt_budget_earn(struct mt_budget *budget, const struct mt_tick *tick);
void mt_budget_spend(struct mt_budget *budget, double ns);
/* Tells what the shortest window, or that part of a longer one, added. It is spent separately. */
void mt_budget_observe(struct mt_budget *budget, double ns);

unsigned mt_tier_of(uint64_t instant);

/* Whether a window of the tier can be paid for now. */
bool mt_budget_grants(const struct mt_budget *budget, unsigned tier);

/* How many lines a usual window of the tier should end by watching, on average. */
double mt_budget_watches(const struct mt_budget *budget, unsigned tier);

/* What a window of the tier may add beyond the shortest. */
double mt_budget_allowance(const struct mt_budget *budget, unsigned tier);

/* One window in how many may add `ns` beyond the shortest. */
double mt_budget_rarity(const struct mt_budget *budget, double ns);

#endif
