#include "model/estimate/recency.h"

#include "arch/variants.h"

#include <string.h>

void mt_recency_clear(struct mt_recency *recency)
{
    memset(recency->slots, 0, sizeof recency->slots);
    memset(recency->when, 0, (recency->count + 1) * sizeof *recency->when);
    recency->count = 0;
}

static MT_ALWAYS_INLINE uint32_t count_since(const struct mt_recency *recency, mt_position position)
{
    typedef mt_position lanes
        __attribute__((vector_size(MT_RECENCY_LANES * sizeof(mt_position)), aligned(4), may_alias));
    lanes later = {0};
    for (size_t i = 0; i <= recency->count; i += MT_RECENCY_LANES)
        later -= *(const lanes *)&recency->when[i] > position; /* true is -1 */
    uint32_t count = 0;
    for (size_t lane = 0; lane < MT_RECENCY_LANES; lane++)
        count += (uint32_t)later[lane];
    return count;
}

MT_FOR_AVX2 static uint32_t count_with_avx2(const struct mt_recency *recency, mt_position position)
{
    return count_since(recency, position);
}

uint32_t mt_recency_since(const struct mt_recency *recency, mt_position position)
{
    return MT_HAS_AVX2 ? count_with_avx2(recency, position) : count_since(recency, position);
}

void mt_recency_retain(struct mt_recency *recency, const struct mt_line_sample *sample)
{
    uint32_t kept = 0;
    for (uint32_t i = 1; i <= recency->count; i++) {
        recency->when[kept + 1] = recency->when[i];
        recency->lines[kept + 1] = recency->lines[i];
        kept += mt_line_sample_keeps(sample, recency->lines[i].last);
    }
    memset(&recency->when[kept + 1], 0, (recency->count - kept) * sizeof *recency->when);
    memset(recency->slots, 0, sizeof recency->slots);
    recency->count = kept;
    for (uint32_t i = 1; i <= kept; i++)
        *mt_recency_slot(recency, recency->lines[i].last) = (uint16_t)i;
}

void mt_recency_evict(struct mt_recency *recency, uint32_t far, struct mt_origins *origins)
{
    if (recency->count <= far)
        return;
    mt_position newest = 0, latest_gone = 0;
    for (uint32_t i = 1; i <= recency->count; i++)
        newest = MT_MAX(newest, recency->when[i]);
    for (mt_position step = 1 << mt_bit_length((uint64_t)newest) >> 1; step; step /= 2)
        latest_gone += mt_recency_since(recency, latest_gone + step) >= far ? step : 0;
    for (uint32_t i = 1; i <= recency->count; i++)
        if (recency->when[i] <= latest_gone)
            mt_origins_evict(origins, recency->lines[i].fetcher, recency->lines[i].used);
}
