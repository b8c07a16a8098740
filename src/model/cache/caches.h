/* The caches for which reports give miss ratios. */
#ifndef MT_MODEL_CACHE_CACHES_H
#define MT_MODEL_CACHE_CACHES_H

#include "profile/profile.h"

enum { MT_MOST_CACHES = 4 };

struct mt_caches {
    size_t count; /* 1 at least */
    /* `bytes` is what one thread has of each, which is the size that miss ratios are for. */
    struct mt_cache_row levels[MT_MOST_CACHES];
    uint64_t whole_bytes[MT_MOST_CACHES]; /* the size of each, as its maker gives it */
    uint64_t sharers[MT_MOST_CACHES];     /* the threads that it is divided among */
    bool calibrated;                      /* the last one was measured to hold less than its size */
    bool assumed; /* the run's machine did not describe its caches, so these are typical ones */
    bool chosen;  /* they are not those of the run's machine, but the user's choice */
};

/* The caches of the machine that ran the job, each as if one thread had it alone. */
struct mt_caches mt_profile_caches(const struct mt_profile *profile);

/* How many of the job's threads were busy at once on one last-level cache, as a mean over the time
 * of the threads. 1 if the profile does not say where they ran. */
double mt_profile_last_cache_users(const struct mt_profile *profile);

/* Divides the caches among `users` threads on each last-level cache. `usable_bytes` is what the
 * last level was measured to hold, or 0. */
void mt_caches_divide(struct mt_caches *caches, double users, double usable_bytes);

/* Why a cache misses, in accesses. The first three add up to all of its misses. */
struct mt_miss_causes {
    double first_touch; /* or reuse that was too far to measure */
    double capacity;
    double conflict;   /* NAN where the cache's sets were not simulated */
    double prefetched; /* the part of the first two that a stride prefetcher would hide; NAN in an
                          older file */
};

struct mt_miss_causes mt_miss_causes(const struct mt_locality *locality,
                                     const struct mt_caches *caches, size_t level);

/* The conflict misses that a cache would have if its lines fell into its sets at random. No padding
 * can remove these. It errs on the high side. */
double mt_random_conflicts(const struct mt_locality *locality, double bytes, double ways);

#endif
