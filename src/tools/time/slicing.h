/* The slices that a job's timeline is shown in. A rank that ended early has shorter slices than the
 * others, and several of those then fall into one. */
#ifndef MT_TOOLS_TIME_SLICING_H
#define MT_TOOLS_TIME_SLICING_H

#include "profile/profile.h"

struct mt_slicing {
    double length_ns, first; /* the first slice starts at first * length_ns after the epoch */
    size_t count;            /* 0 if the profile has no timeline */
};

struct mt_slicing mt_slicing_of(const struct mt_profile *profile);

/* The slice that holds a row's own slice, or `count` if none does. */
size_t mt_slicing_index(const struct mt_slicing *slicing, uint64_t length_ns, uint64_t index);

/* When a slice starts, in seconds after the first does. */
double mt_slicing_start_s(const struct mt_slicing *slicing, size_t index);

#endif
