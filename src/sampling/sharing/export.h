/* The profile's rows for sharing. Signal-safe. */
#ifndef MT_SAMPLING_SHARING_EXPORT_H
#define MT_SAMPLING_SHARING_EXPORT_H

#include "model/sharing/tally.h"
#include "profile/profile.h"

/* Fills the tables `sharing` and `shared_reuse` from all threads' tallies. Each instruction's
 * counts are scaled to its accesses in the memory table, so that must be complete. */
void mt_sharing_export(const struct mt_tally *sum, struct mt_profile *profile);

#endif
