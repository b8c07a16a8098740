#include "tools/report/shared_caches_json.h"

#include "model/cache/shared_caches.h"
#include "tools/report/values.h"

static json_t *threads_json(const struct mt_profile *profile)
{
    const struct mt_shared_reuse_row *reuse = MT_PROFILE_FIND(profile, shared_reuse, .zero = 0);
    if (!reuse)
        return json_null();
    json_t *ratios = json_array();
    for (uint64_t bytes = MT_LEAST_SHARED_BYTES; bytes <= MT_MOST_SHARED_BYTES; bytes *= 2) {
        struct mt_bounds bounds = mt_threads_miss_ratio(reuse, (double)bytes);
        json_array_append_new(ratios, MT_JSON_OBJECT("bytes", mt_json_count(bytes), "low",
                                                     mt_json_real(bounds.low), "high",
                                                     mt_json_real(bounds.high)));
    }
    return MT_JSON_OBJECT(
        "accesses", mt_json_real(reuse->accesses), "windows", mt_json_count(reuse->windows),
        "coverage", mt_json_real(mt_threads_coverage(reuse)), "own",
        mt_json_shares(reuse->own, MT_REUSE_BINS, reuse->accesses), "foreign",
        mt_json_shares(reuse->foreign, MT_REUSE_BINS, reuse->accesses), "miss_ratios", ratios);
}

static json_t *ranks_json(const struct mt_profile *profile)
{
    struct mt_ranks_cache cache = mt_predict_ranks_cache(profile);
    if (!cache.caches)
        return json_null();
    return MT_JSON_OBJECT("level", mt_json_count(cache.level), "bytes", mt_json_count(cache.bytes),
                          "caches", mt_json_count(cache.caches), "ranks",
                          mt_json_count(cache.ranks), "alone", mt_json_real(cache.alone),
                          "together", mt_json_real(cache.together));
}

static json_t *uninvalidated_json(const struct mt_profile *profile)
{
    if (!MT_ROW_COUNT(profile, sharing))
        return json_null();
    struct mt_locality kept = mt_uninvalidated_locality(profile);
    return MT_JSON_OBJECT("accesses", mt_json_real(kept.accesses), "reuse",
                          mt_json_shares(kept.reuse, MT_REUSE_BINS, kept.accesses), "beyond",
                          mt_json_real(kept.beyond / kept.accesses));
}

json_t *mt_shared_caches_json(const struct mt_profile *profile)
{
    return MT_JSON_OBJECT("threads", threads_json(profile), "ranks", ranks_json(profile),
                          "uninvalidated", uninvalidated_json(profile));
}
