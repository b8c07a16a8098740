/* What MEMTRACE_SHARING predicts of caches that threads or ranks share (docs/user/sharing.md). */
#ifndef MT_MODEL_CACHE_SHARED_CACHES_H
#define MT_MODEL_CACHE_SHARED_CACHES_H

#include "profile/profile.h"

/* `streams` alike streams of accesses, which together make `locality` in `seconds`. */
struct mt_tenant {
    const struct mt_locality *locality;
    double streams, seconds;
    double bytes; /* of the cache that each stream holds; set by mt_share_cache */
};

/* Divides an LRU cache between tenants that have no data in common. False without memory. */
bool mt_share_cache(struct mt_tenant *tenants, size_t count, double cache_bytes);

/* The last-level caches that several ranks use. */
struct mt_ranks_cache {
    uint64_t level, bytes;
    uint64_t caches, ranks; /* 0 if there is none */
    double alone, together; /* miss ratios: if each rank had one to itself, and as it is */
};
struct mt_ranks_cache mt_predict_ranks_cache(const struct mt_profile *profile);

enum { MT_MOST_SHARED_BYTES = 1 << 30 }; /* the largest cache that reports list */

/* The miss ratio of one cache for all threads of a rank lies between these, by what was measured.
 */
struct mt_bounds {
    double low, high;
};
struct mt_bounds mt_threads_miss_ratio(const struct mt_shared_reuse_row *reuse, double cache_bytes);

/* The share of the threads' work during the windows that the merged stream holds. */
double mt_threads_coverage(const struct mt_shared_reuse_row *reuse);

/* The job's locality without the accesses whose line had been invalidated. Of an instruction's
 * reuses, the farther are the more likely to be those. Only `accesses`, `reuse` and `beyond` are
 * set. */
struct mt_locality mt_uninvalidated_locality(const struct mt_profile *profile);

#endif
