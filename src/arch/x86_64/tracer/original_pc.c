#include "arch/x86_64/tracer/original_pc.h"

#include "arch/x86_64/tracer/cache.h"

enum { MOST_CACHES = 4096 }; /* as many as there can be threads with ticks */

static const struct mt_cache *_Atomic caches[MOST_CACHES];
static _Atomic size_t count;

void mt_original_pc_add_cache(const struct mt_cache *cache)
{
    size_t index = count++;
    if (index < MOST_CACHES)
        caches[index] = cache;
}

uintptr_t mt_original_pc(uintptr_t pc)
{
    for (size_t i = 0; i < MT_MIN(count, (size_t)MOST_CACHES); i++) {
        const struct mt_cache *cache = caches[i];
        if (cache && mt_cache_holds(cache, pc))
            return mt_cache_mark_at(cache, pc)->pc;
    }
    return pc;
}
