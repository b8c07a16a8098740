/* Notes how the simulated caches served a reuse whose distance is known. Signal-safe. */
#ifndef MT_MODEL_ESTIMATE_SET_OUTCOMES_H
#define MT_MODEL_ESTIMATE_SET_OUTCOMES_H

#include "model/cache/set_caches.h"
#include "model/estimate/stage.h"

/* For access `at` of a part that has `misses`. It stands for `weight` accesses of the run. */
static MT_ALWAYS_INLINE void mt_set_outcome_add(struct mt_evidence *evidence,
                                                const struct mt_stage_part *part, size_t at,
                                                uint16_t origin, uint64_t distance, double weight)
{
    /* One conflict in so many is searched for its cause. A prime keeps in step with no loop. */
    enum { GAP_EVERY = 13 };
    unsigned bin = mt_bit_length(distance);
    if (bin >= MT_SET_BINS)
        return;
    struct mt_set_evidence *sets = &evidence->totals[origin].sets[bin];
    sets->seen += weight;
    for (size_t level = 0; level < MT_SET_LEVELS && part->misses[at] >> level & 1; level++) {
        bool conflict = distance < evidence->geometry.levels[level].lines;
        sets->missed[level] += weight;
        sets->conflicts[level] += conflict ? weight : 0;
        if (conflict && at % GAP_EVERY == 0)
            mt_note_collision_gap(&evidence->geometry, mt_origin_at(&evidence->origins, origin),
                                  part->entries, at);
    }
}

#endif
