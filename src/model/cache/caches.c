#include "model/cache/caches.h"

struct mt_caches mt_profile_caches(const struct mt_profile *profile)
{
    static const struct mt_caches typical = {
        3, {{1, 32 << 10, 1}, {2, 1 << 20, 1}, {3, 32 << 20, 1}}, true};
    struct mt_caches caches = {0};
    for (uint64_t level = 1; level <= MT_MOST_CACHES; level++) {
        const struct mt_cache_row *row = MT_PROFILE_FIND(profile, cache, .level = level);
        if (row && row->bytes >= MT_LINE_BYTES)
            caches.levels[caches.count++] = *row;
    }
    return caches.count ? caches : typical;
}
