#include "model/estimate/timeline.h"

void mt_timeline_add(struct mt_timeline *timeline, double start, double end,
                     const struct mt_unresolved *unresolved)
{
    start = timeline->count ? (timeline->end + start) / 2 : start;
    timeline->spans[timeline->count++ % MT_TIMELINE_SPANS] =
        (struct mt_timeline_span){start, *unresolved};
    timeline->end = end;
}

static const struct mt_timeline_span *span_at(const struct mt_timeline *timeline, uint64_t index)
{
    return &timeline->spans[index % MT_TIMELINE_SPANS];
}

/* How far along the stretch from `from` to `to` the span starts, from 0 to 1. */
static double start_of(const struct mt_timeline *timeline, uint64_t index, double from, double to)
{
    double start = index < timeline->count ? span_at(timeline, index)->start : to;
    return (MT_MIN(MT_MAX(start, from), to) - from) / (to - from);
}

void mt_timeline_sample(const struct mt_timeline *timeline, double used, double from, double to,
                        struct mt_watch *watch)
{
    uint64_t first = timeline->count, oldest = first - MT_MIN(first, (uint64_t)MT_TIMELINE_SPANS);
    while (first > oldest && span_at(timeline, --first)->start > from)
        ;
    /* What is remembered stands for all of it. */
    double known = MT_MAX(from, span_at(timeline, first)->start), total = 0, reached = 0;
    watch->sampled = 0;
    if (!(known < to))
        return;
    for (uint64_t i = first; i < timeline->count; i++)
        total += span_at(timeline, i)->unresolved.share *
                 (start_of(timeline, i + 1, known, to) - start_of(timeline, i, known, to));
    size_t taken = 0;
    for (uint64_t i = first; i < timeline->count; i++) {
        const struct mt_unresolved *unresolved = &span_at(timeline, i)->unresolved;
        double start = start_of(timeline, i, known, to), end = start_of(timeline, i + 1, known, to);
        reached += unresolved->share * (end - start);
        for (;
             taken < MT_WATCH_SAMPLES && ((double)taken + 0.5) * total < reached * MT_WATCH_SAMPLES;
             taken++)
            watch->samples[taken] = (struct mt_watch_sample){
                unresolved->origins[taken % MT_UNRESOLVED_ORIGINS], unresolved->octave,
                (float)(from - used + start * (to - from)),
                (float)(from - used + end * (to - from))};
    }
    watch->sampled = total * (to - from);
}
