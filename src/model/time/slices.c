#include "model/time/slices.h"

#include <string.h>

void mt_slices_start(struct mt_slices *slices, uint64_t ns)
{
    memset(slices, 0, sizeof *slices);
    slices->length_ns = MT_SHORTEST_SLICE_NS;
    slices->first = ns / slices->length_ns;
}

static void merge_pairs(struct mt_slices *slices)
{
    uint64_t count = 0;
    for (uint64_t i = 0; i < slices->count; i++) {
        struct mt_slice half = slices->items[i];
        slices->items[i] = (struct mt_slice){0};
        count = (slices->first + i) / 2 - slices->first / 2 + 1;
        struct mt_slice *whole = &slices->items[count - 1];
        mt_time_spent_add(&whole->spent, &half.spent, 1);
        whole->rss_bytes = MT_MAX(whole->rss_bytes, half.rss_bytes);
    }
    slices->count = count;
    slices->first /= 2;
    slices->length_ns *= 2;
}

struct mt_slice *mt_slice_at(struct mt_slices *slices, uint64_t ns)
{
    while (ns / slices->length_ns >= slices->first + MT_MOST_SLICES)
        merge_pairs(slices);
    uint64_t index = MT_MAX(ns / slices->length_ns, slices->first) - slices->first;
    slices->count = MT_MAX(slices->count, index + 1);
    return &slices->items[index];
}

void mt_slices_add(struct mt_slices *slices, uint64_t from_ns, uint64_t to_ns,
                   const struct mt_time_spent *spent, double rss_bytes)
{
    if (to_ns <= from_ns)
        return;
    mt_slice_at(slices, to_ns - 1);
    for (uint64_t at = from_ns, end; at < to_ns; at = end) {
        end = MT_MIN((at / slices->length_ns + 1) * slices->length_ns, to_ns);
        struct mt_slice *slice = mt_slice_at(slices, at);
        mt_time_spent_add(&slice->spent, spent, (double)(end - at) / (double)(to_ns - from_ns));
        slice->rss_bytes = MT_MAX(slice->rss_bytes, rss_bytes);
    }
}
