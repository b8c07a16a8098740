/* Shares the estimated far reuses out among the use-reuse pairs that were seen. */
#ifndef MT_MODEL_ESTIMATE_PAIRS_H
#define MT_MODEL_ESTIMATE_PAIRS_H

#include "model/estimate/items.h"

/* `far` is an origin's far reuses in each octave. Those of octaves in which no window saw a pair
 * are added to `unpaired`. */
void mt_pairs_from_windows(const struct mt_evidence *evidence, struct mt_items origin,
                           const double far[MT_OCTAVES], double unpaired[MT_OCTAVES],
                           const struct mt_locality_sink *sink);

/* `bins` is by watch. */
void mt_pairs_from_watches(const struct mt_evidence *evidence, struct mt_items watches,
                           const uint8_t *bins, const double unpaired[MT_OCTAVES],
                           const struct mt_locality_sink *sink);

#endif
