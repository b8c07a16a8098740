#include "model/sampler/budget.h"

#include "model/tuning.h"

/* The share of MEMTRACE_OVERHEAD that is aimed at. The last third is left for costs that a thread
 * cannot time, such as refilling the caches that a window has disturbed. */
static const double AIM = 2.0 / 3;

/* What the default budget earns at each tick: 2% of 10 ms, less a tick and a shortest window. */
static const double DEFAULT_SPARE_NS = 120000;

/* Ticks from one window of the tier to the next. */
static double tier_period(unsigned tier)
{
    return (double)(1U << 2 * tier);
}

/* The same for the longest windows. */
static const double CYCLE_TICKS = 1U << 2 * (MT_TIERS - 1);

struct mt_budget mt_budget_start(double percent)
{
    /* The CPU time that earns includes what was added to it. */
    double added = AIM * percent / 100;
    return (struct mt_budget){.share = added / (1 + added)};
}

struct mt_budget mt_budget_fixed(void)
{
    return (struct mt_budget){.income = DEFAULT_SPARE_NS};
}

void mt_budget_earn(struct mt_budget *budget, const struct mt_sampler_tick *tick)
{
    double usual = budget->share * tick->period_ns, cost = tick->cost_ns + tick->handling_ns;
    /* Where ticks alone take over half of the aim, up to half of the margin pays for them too.
     * Otherwise they would leave too little for any estimate. */
    cost -= MT_MIN(MT_MAX(cost - usual / 2, 0), usual * (1 / AIM - 1) / 2);
    budget->income = usual - cost;
    if (!(budget->usual >
          0)) /* until one is measured, a window is taken to cost as much as a tick */
        budget->usual = tick->cost_ns;
    /* Savings are limited, so that no later part of the run pays much more than its share. */
    budget->balance =
        MT_MIN(budget->balance + budget->share * tick->cpu_ns - cost, usual * CYCLE_TICKS);
}

void mt_budget_spend(struct mt_budget *budget, double ns)
{
    budget->balance -= ns;
}

void mt_budget_observe(struct mt_budget *budget, double ns)
{
    /* A window that had new code to translate says little about the next ones, so no single cost
     * counts for more than twice the mean, or for less than half. */
    double bounded = MT_MIN(MT_MAX(ns, budget->usual / 2), 2 * budget->usual);
    budget->usual += (bounded - budget->usual) / mt_tuning.cost_memory;
}

unsigned mt_tier_of(uint64_t number, unsigned stride)
{
    /* Tier t has the numbers that are 2^(2t-1) times an odd number. These lie in the middle of the
     * tier's period, by when half of the window's cost has been earned. A rank with fewer ticks
     * takes as many fewer of the same numbers, so that it pauses only when the other ranks do. */
    unsigned twos = number ? (unsigned)__builtin_ctzll(number) : 0;
    bool taken = (number >> twos) / 2 % stride == 0;
    return taken && twos % 2 && twos / 2 + 1 < MT_TIERS ? twos / 2 + 1 : 0;
}

double mt_budget_allowance(const struct mt_budget *budget, unsigned tier)
{
    /* The longer tiers share equally what the shortest windows leave of a tick's income. Savings
     * and debts are spread over the ticks up to the next of the longest windows. */
    double spare = budget->income - budget->usual + budget->balance / CYCLE_TICKS;
    spare = MT_MAX(MT_MAX(spare, budget->income * mt_tuning.least_long_share), 0);
    return tier ? spare / (MT_TIERS - 1) * tier_period(tier) : 0;
}

/* A long window is paid for before all of its cost has been earned, so some debt is normal. This is
 * the present debt as a multiple of the normal one: above 1, the thread has spent too much. */
static double debt(const struct mt_budget *budget)
{
    return -budget->balance / (mt_tuning.usual_debt * budget->income * CYCLE_TICKS);
}

bool mt_budget_grants(const struct mt_budget *budget, unsigned tier, bool needed)
{
    /* As debt grows, the commonest windows are dropped first, since one of them is missed least.
     * One in code that few windows have seen is missed as much as one of the middle tier. */
    unsigned rank = MT_MAX(tier, needed ? MT_TIERS / 2U : 0);
    return budget->income > 0 && debt(budget) < 1 + rank * mt_tuning.debt_per_tier;
}
