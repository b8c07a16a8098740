/* What the parts of a window's analysis share (window.h). */
#ifndef MT_MODEL_ESTIMATE_STAGE_H
#define MT_MODEL_ESTIMATE_STAGE_H

#include "base/random.h"
#include "model/estimate/evidence.h"

enum { MT_WARM_UP = 1 << MT_NEAR_OCTAVE, MT_UNRESOLVED_ORIGINS = 8 };

/* Consecutive accesses of a window, all of one stage. */
struct mt_stage_part {
    const mt_entry *entries;
    size_t count; /* MT_PICKED_AT_ONCE at most */
    uint64_t position;
    unsigned stage, group; /* stage 0 is the warm-up, in which nothing is measured */
    double weight;         /* the accesses of the run that one of these stands for */
    const uint8_t *misses; /* as from mt_set_caches_run, or NULL if they were not simulated */
};

/* The unresolved accesses of a stage. */
struct mt_unresolved {
    float share;                             /* of the stage's accesses */
    uint16_t octave;                         /* their reuse times are all of later octaves */
    uint16_t origins[MT_UNRESOLVED_ORIGINS]; /* of a uniform sample of them */
};

/* Those of the stage that is running. */
struct mt_unresolved_tally {
    uint64_t seen;   /* among the cache lines that are followed */
    double accesses; /* the same, scaled up to all lines */
    uint64_t random;
    uint16_t origins[MT_UNRESOLVED_ORIGINS];
};

/* Adds an access that stands for `accesses`, and keeps the sample of origins by reservoir sampling.
 */
static MT_ALWAYS_INLINE void mt_unresolved_add(struct mt_unresolved_tally *tally, uint16_t origin,
                                               double accesses)
{
    uint64_t seen = tally->seen++;
    uint64_t at =
        seen < MT_UNRESOLVED_ORIGINS ? seen : (mt_random(&tally->random) >> 32) * (seen + 1) >> 32;
    if (at < MT_UNRESOLVED_ORIGINS)
        tally->origins[at] = origin;
    tally->accesses += accesses;
}

#endif
