/* The whole run's locality, estimated from the evidence. Signal-safe. */
#ifndef MT_MODEL_ESTIMATE_ESTIMATE_H
#define MT_MODEL_ESTIMATE_ESTIMATE_H

#include "model/estimate/evidence.h"

/* False without memory. */
bool mt_estimate_report(const struct mt_evidence *evidence, const struct mt_locality_sink *sink);

#endif
