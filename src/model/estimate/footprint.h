/* The distance of a watched reuse. A line is new to the stretch between use and reuse if it is
 * touched there with a reuse time that reaches back past the stretch's start, so the distance is
 * the sum of that chance over the accesses between (as in StatStack). */
#ifndef MT_MODEL_ESTIMATE_FOOTPRINT_H
#define MT_MODEL_ESTIMATE_FOOTPRINT_H

#include "model/estimate/evidence.h"

/* The share of an origin's accesses whose reuse time is of a later octave than each. */
struct mt_time_tail {
    float after[MT_OCTAVES];
};

/* Gives each reused watch the bin of its distance. `tails` has `origin_count` entries; `scratch`
 * and `bins` have one for each watch that the evidence can hold. */
void mt_watches_bin(const struct mt_evidence *evidence, const struct mt_time_tail *tails,
                    size_t origin_count, float *scratch, uint8_t *bins);

#endif
