/* Takes the noise out of a histogram of far reuse. Where reuse spreads over many distances, as in a
 * sort or an FFT, a few dozen watches leave some bins empty and others too full. */
#ifndef MT_MODEL_ESTIMATE_SMOOTH_H
#define MT_MODEL_ESTIMATE_SMOOTH_H

#include "model/estimate/hazards.h"

/* Moves each far bin towards the mean of its neighbours, as far as its difference from them is no
 * more than the groups of windows differ by. So a peak that all groups show stays as it is. No
 * access moves past the shortest or the longest far distance that was seen, and their sum stays. */
void mt_smooth_far_bins(mt_variants bins[MT_REUSE_BINS]);

#endif
