#include "sources/soft/rate.h"

static const double SHORTEST_NS = 2500, WARM_UP_NS = 6000, CLOCK_GRAIN_NS = 100;
static const double FEWEST_ACCESSES = 256;

void mt_rate_add(struct mt_rate *rate, double accesses, double ns)
{
    bool long_enough = ns >= SHORTEST_NS;
    struct mt_rate_sum *sum = long_enough && rate->warm ? &rate->steady : &rate->rough;
    sum->accesses += accesses;
    sum->ns += ns;
    rate->warm |= long_enough;
    if (long_enough || accesses >= FEWEST_ACCESSES)
        rate->guess = accesses / MT_MAX(ns, CLOCK_GRAIN_NS);
}

uint64_t mt_rate_next(const struct mt_rate *rate, double random)
{
    double left = rate->wanted_ns - rate->steady.ns;
    if (left < rate->wanted_ns / 3 || rate->rough.ns > 2 * rate->wanted_ns)
        return 0;
    /* A fixed number could end at the same place in the program's loops every time. */
    double accesses = rate->guess * (rate->warm ? left : WARM_UP_NS);
    return (uint64_t)(MT_MAX(accesses, FEWEST_ACCESSES) * (1 + random / 2));
}

void mt_rate_discount(struct mt_rate *rate, double ns)
{
    if (ns > rate->steady.ns / 8)
        *rate = (struct mt_rate){.wanted_ns = rate->wanted_ns, .guess = rate->guess};
}

double mt_rate_value(const struct mt_rate *rate)
{
    struct mt_rate_sum sum = rate->steady;
    if (sum.ns < rate->wanted_ns / 3) {
        sum.accesses += rate->rough.accesses;
        sum.ns += rate->rough.ns;
    }
    return sum.accesses / MT_MAX(sum.ns, CLOCK_GRAIN_NS);
}
