/* A distribution of times or distances, from samples of which some were given up before their end
 * (the Kaplan-Meier estimator). Pure. */
#ifndef MT_MODEL_SHARING_SURVIVAL_H
#define MT_MODEL_SHARING_SURVIVAL_H

#include "base/compiler.h"

enum { MT_SURVIVAL_STEPS = 4 /* bins to a power of two */, MT_SURVIVAL_BINS = 36 * 4 };

/* The weights of the samples that ended in each bin, and of those given up there. */
struct mt_survival {
    double ended[MT_SURVIVAL_BINS], given_up[MT_SURVIVAL_BINS];
};

struct mt_survival_estimate {
    double factors[MT_SURVIVAL_BINS]; /* what the weight of a sample that ended there stands for */
    unsigned reach;                   /* the bin from which on too few were followed to tell */
    double rest;                      /* the weight that gets that far */
};

/* Its quotient by MT_SURVIVAL_STEPS is the bit length of `value`. */
unsigned mt_survival_bin(uint64_t value);

void mt_survival_solve(const struct mt_survival *samples, struct mt_survival_estimate *estimate);

#endif
