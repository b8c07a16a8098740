/* The cache sizes for which reports give miss ratios. */
#ifndef MT_MODEL_CACHE_CACHES_H
#define MT_MODEL_CACHE_CACHES_H

#include "profile/profile.h"

enum { MT_MOST_CACHES = 4 };

struct mt_caches {
    size_t count; /* 1 at least */
    struct mt_cache_row levels[MT_MOST_CACHES];
    bool assumed; /* the run's machine did not describe its caches, so these are typical ones */
};

struct mt_caches mt_profile_caches(const struct mt_profile *profile);

#endif
