/* The Kaplan-Meier (product-limit) estimate of a distribution from observations that did not all
 * run to their end. Values are grouped into bins. In each bin some observations were "at risk":
 * they were being followed, and had not ended in an earlier bin. Some of those ended there.
 * Signal-safe. */
#ifndef MT_MODEL_KAPLAN_MEIER_H
#define MT_MODEL_KAPLAN_MEIER_H

#include "base/compiler.h"

/* Sets reaching[b] to the share of the whole population that does not end before bin b, for b from
 * 0 up to and including `bins`. `at_risk` and `ended` are weights. Nothing is taken to end in a bin
 * where nothing was at risk, so what was never measured stays in reaching[bins]. */
void mt_kaplan_meier(size_t bins, const double *at_risk, const double *ended, double *reaching);

#endif
