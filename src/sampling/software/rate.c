#include "sampling/software/rate.h"

#include "base/clock.h"

enum { COLD, STEADYING, LATEST };

static const double COLD_NS = 30000, STEADYING_NS = 70000, LATEST_NS = 15000;
static const double CLOCK_GRAIN_NS = 100, FEWEST_ACCESSES = 128;

struct mt_rate mt_rate_start(bool steady)
{
    return (struct mt_rate){.parts = {[COLD].wanted_ns = COLD_NS,
                                      [STEADYING].wanted_ns = steady ? STEADYING_NS : 0,
                                      [LATEST].wanted_ns = LATEST_NS}};
}

void mt_rate_add(struct mt_rate *rate, double accesses, double ns)
{
    if (rate->part == MT_RATE_PARTS)
        return;
    rate->parts[rate->part].accesses += accesses;
    rate->parts[rate->part].ns += ns;
    if (accesses >= FEWEST_ACCESSES)
        rate->guess = accesses / MT_MAX(ns, CLOCK_GRAIN_NS);
    /* A stretch that stopped early did so at a special place, such as a rep instruction. Windows
     * must not begin there more often than elsewhere. */
    rate->quota -= accesses;
    while (rate->quota <= 0 && rate->part < MT_RATE_PARTS &&
           rate->parts[rate->part].ns >= rate->parts[rate->part].wanted_ns * 2 / 3)
        rate->part++;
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
    return over_parts(rate, rate->part == MT_RATE_PARTS ? LATEST : COLD, LATEST);
}

double mt_rate_mean(const struct mt_rate *rate)
{
    /* A part that is much slower than the next was interrupted, or was of another phase. */
    double latest = mt_rate_latest(rate);
    bool alike =
        rate->part == MT_RATE_PARTS && over_parts(rate, STEADYING, STEADYING) > latest * 2 / 3;
    return alike ? over_parts(rate, STEADYING, LATEST) : latest;
}

double mt_detour_ns(double usual, double ns_per_unit)
{
    /* The detours in a round were fitted to the exact mode's counts. */
    enum { ROUNDS = 256, DETOURS_PER_ROUND = 11, MEMORY = 16 };
    static const double SLOWEST_NS = 0.3;
    uint64_t left = ROUNDS, start = mt_clock_now();
    __asm__ volatile(".p2align 6\n"
                     "1: .irp sum, r8, r9, r10, r11, rax, rcx, rdx, rsi\n"
                     "add %0, %%\\sum\n"
                     "xor %0, %%\\sum\n"
                     ".endr\n"
                     "dec %0\n"
                     "jnz 1b"
                     : "+r"(left)
                     :
                     : "r8", "r9", "r10", "r11", "rax", "rcx", "rdx", "rsi", "cc");
    double ns = (double)(mt_clock_now() - start) * ns_per_unit / (ROUNDS * DETOURS_PER_ROUND);
    ns = MT_MIN(ns, SLOWEST_NS);
    return usual > 0 ? usual + (ns - usual) / MEMORY : ns;
}
