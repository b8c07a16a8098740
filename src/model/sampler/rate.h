/* Measures how many accesses a thread makes in a nanosecond, by running counting code in a few
 * stretches. Signal-safe. The measurement has three parts:
 *
 * 1. A warm-up, which is left out, since the tick has just disturbed the caches.
 * 2. In long windows only, a part that steadies the mean rate.
 * 3. A short part that ends where recording begins, and so gives the rate of the code recorded. */
#ifndef MT_MODEL_SAMPLER_RATE_H
#define MT_MODEL_SAMPLER_RATE_H

#include "base/compiler.h"

enum { MT_RATE_PARTS = 3 };

struct mt_rate {
    unsigned part;
    double quota; /* accesses left to count before the part may end */
    double guess; /* the rate of the latest stretch, from which the next quota follows */
    struct mt_rate_part {
        double wanted_ns, ns, accesses;
    } parts[MT_RATE_PARTS];
};

struct mt_rate mt_rate_start(bool steady);

/* Adds a stretch of counting code. */
void mt_rate_add(struct mt_rate *rate, double accesses, double ns);

/* For how many accesses to count next, given a random number in [0, 1); 0 if there is enough. */
uint64_t mt_rate_next(struct mt_rate *rate, double random);

/* The rate at the end, which weights the window. */
double mt_rate_latest(const struct mt_rate *rate);

/* The best guess at the rate from now on, which times the watches until the next window. */
double mt_rate_mean(const struct mt_rate *rate);

#endif
