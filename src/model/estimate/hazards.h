/* For each octave of reuse time: the chance that an access with no shorter time has one of that
 * octave, by distance. These are the hazards of a Kaplan-Meier estimate. */
#ifndef MT_MODEL_ESTIMATE_HAZARDS_H
#define MT_MODEL_ESTIMATE_HAZARDS_H

#include "model/estimate/evidence.h"

/* Every number is worked out for all the evidence, and then without each group of windows. */
enum { MT_VARIANTS = 1 + MT_REPLICATES };
typedef double mt_variants[MT_VARIANTS];

struct mt_hazard {
    uint64_t bins;      /* a bit for each that is in use; the others hold anything */
    double seen;        /* accesses or watches */
    mt_variants weight; /* of those; once settled, 1 where anything is known */
    mt_variants chances[MT_REUSE_BINS];
};

/* Zeroed, it is empty. */
struct mt_hazards {
    unsigned end; /* nothing is known of this octave or a later one */
    struct mt_hazard octaves[MT_OCTAVES];
};

void mt_hazards_clear(struct mt_hazards *hazards);

void mt_hazards_add(struct mt_hazards *hazards, struct mt_reuse_outcome outcome, double seen,
                    const double weights[MT_REPLICATES]);

/* Turns the weights into chances. The settled `wider` hazards, if given, decide where there is no
 * evidence, and elsewhere count for as many observations as they have seen, up to `most`. */
void mt_hazards_settle(struct mt_hazards *hazards, const struct mt_hazards *wider, double most);

void mt_variants_from_groups(mt_variants variants, const double weights[MT_REPLICATES]);

#define MT_EACH_BIN(bin, hazard)                                                                   \
    for (uint64_t bins_ = (hazard)->bins, bin;                                                     \
         bins_ && (bin = (uint64_t)__builtin_ctzll(bins_), true); bins_ &= bins_ - 1)

#endif
