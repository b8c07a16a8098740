#include "sampling/software/watches.h"

#include "base/settings.h"

/* For about how many ticks each watchpoint stays on one line. Those with short limits are soon free
 * again, so lines that never come back cannot hold them all. Sharing needs two for itself. */
static const double limits[MT_MOST_WATCHES] = {8192, 16, 512, 64};

static struct mt_watch_slot *free_slot(struct mt_watches *watches)
{
    struct mt_watch_slot *best = NULL;
    for (size_t i = 0; i < (mt_settings.sharing ? 2 : MT_MOST_WATCHES); i++)
        if (!watches->slots[i].watch && (!best || limits[i] > limits[best - watches->slots]))
            best = &watches->slots[i];
    return best;
}

static double octave_end(unsigned octave)
{
    return (double)(UINT64_C(1) << octave);
}

void mt_watches_offer(struct mt_watches *watches, struct mt_evidence *evidence,
                      const struct mt_candidate *candidate, const struct mt_watch_timing *timing,
                      int tid, uint64_t random)
{
    struct mt_watch_slot *slot = free_slot(watches);
    struct mt_watch *watch = slot ? mt_evidence_add_watch(evidence, random) : NULL;
    if (!watch)
        return;
    for (size_t i = 0; i < MT_MOST_WATCHES; i++)
        if (watches->slots[i].watch == watch)
            mt_watches_drop(&watches->slots[i]);
    watches->refusal = mt_watchpoint_arm(&slot->point, tid, candidate->address, MT_WATCH_ACCESSES);
    if (watches->refusal)
        return;
    watch->origin = candidate->origin;
    watch->group = (uint8_t)candidate->group;
    watch->first_octave =
        (uint8_t)(mt_time_octave(candidate->age + timing->blind / candidate->parts) + 1);
    watch->weight = candidate->weight;
    watch->time = candidate->age;
    watch->depth = candidate->depth;
    slot->watch = watch;
    slot->began = timing->now;
    slot->used = timing->now - candidate->age;
    slot->parts = candidate->parts;
    unsigned last = mt_time_octave(timing->tick * limits[slot - watches->slots]);
    slot->limit = octave_end(MT_MAX(last, watch->first_octave));
    watches->armed++;
}

struct mt_watch_slot *mt_watches_sender(struct mt_watches *watches, const siginfo_t *info)
{
    for (size_t i = 0; i < MT_MOST_WATCHES; i++)
        if (mt_watchpoint_sent(&watches->slots[i].point, info))
            return &watches->slots[i];
    return NULL;
}

/* When the line itself would have been used, if the watched word is used at `now`. */
static double line_time(const struct mt_watch_slot *slot, double now)
{
    return slot->began + MT_MAX(now - slot->began, 0) / slot->parts;
}

void mt_watches_drop(struct mt_watch_slot *slot)
{
    /* A hit whose signal never came leaves nothing known about the time. */
    if (mt_watchpoint_disarm(&slot->point) && slot->watch)
        slot->watch->time = 0;
    slot->watch = NULL;
}

void mt_watches_hit(struct mt_watches *watches, struct mt_watch_slot *slot, double now,
                    uint64_t place)
{
    struct mt_watch *watch = slot->watch;
    slot->watch = NULL;
    mt_watchpoint_disarm(&slot->point);
    watches->traps++;
    if (!watch)
        return;
    now = line_time(slot, now);
    watch->time = MT_MIN(now - slot->used, slot->limit);
    if (!place || watch->time == slot->limit)
        return;
    mt_timeline_sample(&watches->timeline, slot->used, slot->began, now, watch);
    watch->reuse_place = place;
    watch->reused = true;
}

void mt_watches_age(struct mt_watches *watches, double now)
{
    for (struct mt_watch_slot *slot = watches->slots; slot < watches->slots + MT_MOST_WATCHES;
         slot++) {
        if (!slot->watch)
            continue;
        slot->watch->time = MT_MIN(line_time(slot, now) - slot->used, slot->limit);
        if (slot->watch->time == slot->limit)
            mt_watches_drop(slot);
    }
}

void mt_watches_close(struct mt_watches *watches)
{
    for (size_t i = 0; i < MT_MOST_WATCHES; i++) {
        mt_watches_drop(&watches->slots[i]);
        mt_watchpoint_close(&watches->slots[i].point);
    }
}
