/* Measures how many accesses a thread makes in a nanosecond, from stretches of counting code. */
#ifndef MT_SOURCES_SOFT_RATE_H
#define MT_SOURCES_SOFT_RATE_H

#include "base/compiler.h"

struct mt_rate {
    double wanted_ns;
    double guess; /* from the latest stretch */
    bool warm;    /* the first long stretch, which meets cold caches, has been left out */
    struct mt_rate_sum {
        double accesses, ns;
    } steady, rough; /* of long stretches, and of the rest */
};

static inline struct mt_rate mt_rate_start(double wanted_ns)
{
    return (struct mt_rate){.wanted_ns = wanted_ns};
}

void mt_rate_add(struct mt_rate *rate, double accesses, double ns);

/* For how many accesses to count next, given a random number in [0, 1); 0 if there is enough. */
uint64_t mt_rate_next(const struct mt_rate *rate, double random);

/* The thread was off its CPU for `ns`. If that matters, the measurement starts again. */
void mt_rate_discount(struct mt_rate *rate, double ns);

double mt_rate_value(const struct mt_rate *rate);

#endif
