/* Turns the time of a watched reuse into a distance, as StatStack does. The distance is the number
 * of other cache lines that were used between the use and the reuse. An access in between adds one
 * if its own reuse time reaches back past the use. So the distance is the sum of that chance over
 * the accesses in between. */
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
