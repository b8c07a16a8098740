/* Measures how many accesses a thread makes in a nanosecond, from stretches of counting code. They
 * add up to three parts: one that is left out, since it meets cold caches; an optional one that
 * steadies the mean; and a short one that ends where the window will begin. */
#ifndef MT_SAMPLING_SOFTWARE_RATE_H
#define MT_SAMPLING_SOFTWARE_RATE_H

#include "base/compiler.h"

enum { MT_RATE_PARTS = 3 };

struct mt_rate {
    unsigned part;
    double quota; /* accesses left to count before the part may end */
    double guess; /* from the latest stretch */
    struct mt_rate_part {
        double wanted_ns, ns, accesses;
    } parts[MT_RATE_PARTS];
};

struct mt_rate mt_rate_start(bool steady);

void mt_rate_add(struct mt_rate *rate, double accesses, double ns);

/* For how many accesses to count next, given a random number in [0, 1); 0 if there is enough. */
uint64_t mt_rate_next(struct mt_rate *rate, double random);

/* The rate at the end, which weights the window; and the mean, which times what follows. */
double mt_rate_latest(const struct mt_rate *rate);
double mt_rate_mean(const struct mt_rate *rate);

/* Measures what a detour of counting code takes just now, which depends on the CPU and on whatever
 * shares its core. Returns the recent mean, given the last one or 0. */
double mt_detour_ns(double usual, double ns_per_unit);

#endif
