/* Writes what the threads' samplers have found as rows of the profile. Signal-safe. */
#ifndef MT_SAMPLING_SOFTWARE_EXPORT_H
#define MT_SAMPLING_SOFTWARE_EXPORT_H

#include "profile/profile.h"

void mt_samplers_export(struct mt_profile *profile);

#endif
