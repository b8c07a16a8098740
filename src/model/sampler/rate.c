#include "model/sampler/rate.h"

#include "model/tuning.h"

enum { WARM_UP, STEADYING, LATEST };

/* Reading the clock on the way into the copy and out of it blurs a time by about this much. */
static const double CLOCK_GRAIN_NS = 100;
/* Counting code stops only between fragments, which hold up to about this many accesses. */
static const double FEWEST_ACCESSES = 128;

struct mt_rate mt_rate_start(bool steady)
{
    return (struct mt_rate){.parts = {[WARM_UP].wanted_ns = mt_tuning.warm_up_ns,
                                      [STEADYING].wanted_ns = steady ? mt_tuning.steadying_ns : 0,
                                      [LATEST].wanted_ns = mt_tuning.latest_ns}};
}

/* A stretch that stops short of its quota does so at a special place, such as a rep instruction.
 * Recording must not begin there more often than elsewhere, so a part goes on until its quota is
 * used up. The exception is code that makes next to no accesses: if counting ran on through that,
 * all of its time would be credited with the rate of the code that follows it.
 *
 * A quota aims at 1 to 1.5 times the wanted time, so the margins of 2/3 and 3 are passed only when
 * the rate has changed by more than a third, or has halved. */
static bool is_part_over(const struct mt_rate *rate)
{
    const struct mt_rate_part *part = &rate->parts[rate->part];
    return part->ns >= part->wanted_ns * (rate->quota <= 0 ? 2.0 / 3 : 3);
}

void mt_rate_add(struct mt_rate *rate, double accesses, double ns)
{
    if (rate->part == MT_RATE_PARTS)
        return;
    rate->parts[rate->part].accesses += accesses;
    rate->parts[rate->part].ns += ns;
    if (accesses >= FEWEST_ACCESSES || ns >= mt_tuning.latest_ns)
        rate->guess = accesses / MT_MAX(ns, CLOCK_GRAIN_NS);
    rate->quota -= accesses;
    while (rate->part < MT_RATE_PARTS && is_part_over(rate)) {
        rate->part++;
        rate->quota = 0;
    }
}

uint64_t mt_rate_next(struct mt_rate *rate, double random)
{
    if (rate->part == MT_RATE_PARTS)
        return 0;
    double left = rate->parts[rate->part].wanted_ns - rate->parts[rate->part].ns;
    /* A fixed number could end at the same place in the program's loops every time. */
    if (rate->quota <= 0)
        rate->quota =
            (double)(uint64_t)(MT_MAX(rate->guess * left, FEWEST_ACCESSES) * (1 + random / 2));
    return (uint64_t)rate->quota;
}

static double over_parts(const struct mt_rate *rate, unsigned first, unsigned last)
{
    double accesses = 0, ns = 0;
    for (unsigned part = first; part <= last; part++) {
        accesses += rate->parts[part].accesses;
        ns += rate->parts[part].ns;
    }
    return accesses / MT_MAX(ns, CLOCK_GRAIN_NS);
}

double mt_rate_latest(const struct mt_rate *rate)
{
    return over_parts(rate, rate->part == MT_RATE_PARTS ? LATEST : WARM_UP, LATEST);
}

double mt_rate_mean(const struct mt_rate *rate)
{
    /* A part that is much slower than the next was interrupted, or was of another phase. */
    double latest = mt_rate_latest(rate);
    bool alike = rate->part == MT_RATE_PARTS &&
                 over_parts(rate, STEADYING, STEADYING) > latest * mt_tuning.rate_alike;
    return alike ? over_parts(rate, STEADYING, LATEST) : latest;
}
