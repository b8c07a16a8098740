#include "sampling/software/budget.h"

static const double AIM = 2.0 / 3, FIRST_GUESS_NS = 40000, MEMORY_TICKS = 32;
static const double USUAL_DEBT = 0.12; /* of what is earned between two of the longest windows */

static double tier_period(unsigned tier)
{
    return (double)(1U << 2 * tier);
}

struct mt_budget mt_budget_start(double percent)
{
    /* The CPU time that earns includes what was added to it. */
    double added = AIM * percent / 100;
    return (struct mt_budget){.share = added / (1 + added), .stride = 1, .usual = FIRST_GUESS_NS};
}

void mt_budget_earn(struct mt_budget *budget, const struct mt_tick *tick)
{
    double usual = budget->share * (double)tick->period_ns, cost = (double)tick->cost_ns;
    budget->stride = tick->stride;
    budget->income = usual - cost;
    /* Savings are limited, so that no later part of the run pays much more than its share. */
    budget->balance = MT_MIN(budget->balance + budget->share * (double)tick->cpu_ns - cost,
                             usual / budget->stride * tier_period(MT_TIERS - 1));
}

void mt_budget_spend(struct mt_budget *budget, double ns)
{
    budget->balance -= ns;
}

void mt_budget_observe(struct mt_budget *budget, double ns)
{
    /* Translating new code is dear, but is not what the next windows will cost. */
    budget->usual +=
        (MT_MIN(MT_MAX(ns, budget->usual / 2), 2 * budget->usual) - budget->usual) / MEMORY_TICKS;
}

unsigned mt_tier_of(uint64_t instant)
{
    /* Each falls in the middle of its period, by when half of its cost has been earned. */
    unsigned twos = instant ? (unsigned)__builtin_ctzll(instant) : 0;
    return twos % 2 && twos / 2 + 1 < MT_TIERS ? twos / 2 + 1 : 0;
}

double mt_budget_allowance(const struct mt_budget *budget, unsigned tier)
{
    /* The longer tiers share what the shortest windows leave, but get at least a fifth. Savings
     * and debts are spread over the next period of the longest. */
    double spare = budget->income - budget->usual +
                   budget->balance * budget->stride / tier_period(MT_TIERS - 1);
    spare = MT_MAX(MT_MAX(spare, budget->income / 5), 0);
    return tier ? spare / (MT_TIERS - 1) * tier_period(tier) / budget->stride : 0;
}

/* Costs come in lumps, so some debt is normal. This is its ratio to that. */
static double debt(const struct mt_budget *budget)
{
    return -budget->balance * budget->stride /
           (USUAL_DEBT * budget->income * tier_period(MT_TIERS - 1));
}

bool mt_budget_grants(const struct mt_budget *budget, unsigned tier)
{
    return budget->income > 0 && debt(budget) < 1 + tier / 2.0; /* the commonest go first */
}

double mt_budget_watches(const struct mt_budget *budget, unsigned tier)
{
    /* A longer window has already seen the soonest reuses, which a watch could not time. */
    return (0.4 + 0.4 * tier) * MT_MAX(MT_MIN(2.4 - debt(budget), 1), 0.15);
}

double mt_budget_rarity(const struct mt_budget *budget, double ns)
{
    double windows = 0;
    for (unsigned tier = MT_TIERS - 1; tier; tier--)
        if (tier == MT_TIERS - 1 || mt_budget_allowance(budget, tier) >= ns)
            windows += 1 / tier_period(tier);
    return 1 / windows;
}
