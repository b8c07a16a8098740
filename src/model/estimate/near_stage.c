#include "model/estimate/near_stage.h"

#include "model/estimate/set_outcomes.h"

#include <string.h>

/* A first use is known to miss only once a cacheful of other lines has been used. */
static MT_ALWAYS_INLINE bool is_first_miss(mt_position before, uint32_t number)
{
    return !before && number > MT_FAR_LINES;
}

void mt_warm_up_feed(struct mt_recency *recency, struct mt_origins *origins,
                     const struct mt_stage_part *part)
{
    const mt_entry *entries = part->entries;
    mt_position position = (mt_position)part->position;
    for (size_t i = 0, count = part->count; i < count; i++) {
        const struct mt_site_origin *site = mt_origins_of(origins, entries[i]);
        uint32_t number = mt_recency_find(recency, entries[i]);
        mt_recent_line_use(&recency->lines[number], entries[i], site,
                           is_first_miss(recency->when[number], number), origins);
        recency->when[number] = ++position;
    }
}

static MT_ALWAYS_INLINE void flip(uint64_t *bits, uint32_t position)
{
    bits[position / 64] ^= UINT64_C(1) << position % 64;
}

/* No bit is set from `now` on. */
static MT_ALWAYS_INLINE uint32_t bits_after(const uint64_t *bits, uint32_t position, uint32_t now)
{
    int count = __builtin_popcountll(bits[position / 64] >> position % 64 >> 1);
    for (uint32_t word = position / 64 + 1; word <= now / 64; word++)
        count += __builtin_popcountll(bits[word]);
    return (uint32_t)count;
}

static void follow(struct mt_near_stage *restrict near, struct mt_recency *restrict recency,
                   struct mt_origins *origins, const struct mt_stage_part *part)
{
    const mt_entry *entries = part->entries;
    uint32_t now = (uint32_t)part->position;
    for (size_t i = 0, count = part->count; i < count; i++) {
        const struct mt_site_origin *site = mt_origins_of(origins, entries[i]);
        uint32_t number = mt_recency_find(recency, entries[i]);
        struct mt_recent_line *line = &recency->lines[number];
        uint32_t before = (uint32_t)recency->when[number], time = ++now - before;
        uint32_t distance = before ? bits_after(near->latest, before, now) : 0;
        flip(near->latest, before); /* bit 0 is never counted */
        flip(near->latest, now);
        near->accesses[i] = (struct mt_near_access){
            site->origin, line->user, (uint16_t)(before && time < MT_WARM_UP ? time : 0),
            (uint16_t)distance, (uint8_t)line->last != (uint8_t)entries[i]};
        mt_recent_line_use(line, entries[i], site,
                           distance >= MT_FAR_LINES || is_first_miss((mt_position)before, number),
                           origins);
        recency->when[number] = (mt_position)now;
    }
}

/* Returns how many origins it met. */
static size_t count(struct mt_near_stage *restrict near, struct mt_near_counts *restrict counts,
                    size_t accesses)
{
    size_t met = 0;
    for (size_t i = 0; i < accesses; i++) {
        struct mt_near_access access = near->accesses[i];
        struct mt_near_counts *own = &counts[access.origin];
        near->met[met] = access.origin;
        met += !own->seen++;
        own->bins[access.time ? mt_bit_length(access.distance) : MT_NEAR_UNRESOLVED]++;
        own->times[(mt_bit_length(access.time | 1U) - 1) / 2] += access.time != 0;
        own->spatial += access.time && access.spatial;
    }
    return met;
}

static void weigh(struct mt_origin_totals *totals, struct mt_near_counts *counts,
                  const struct mt_stage_part *part)
{
    totals->accesses[part->group] += part->weight * counts->seen;
    totals->seen += counts->seen;
    totals->near_spatial += counts->spatial;
    for (size_t bin = 0; bin < MT_LENGTH(counts->times); bin++)
        totals->near_time[bin] += counts->times[bin];
    for (size_t bin = 0; bin < MT_LENGTH(counts->bins); bin++)
        totals->near[part->group][bin] += (float)(part->weight * counts->bins[bin]);
    *counts = (struct mt_near_counts){0};
}

void mt_near_stage_feed(struct mt_near_stage *near, struct mt_recency *recency,
                        struct mt_evidence *evidence, const struct mt_stage_part *part,
                        struct mt_unresolved_tally *unresolved)
{
    if (part->position == MT_WARM_UP) {
        memset(near->latest, 0, sizeof near->latest);
        for (uint32_t i = 1; i <= recency->count; i++)
            flip(near->latest, (uint32_t)recency->when[i]);
    }
    follow(near, recency, &evidence->origins, part);
    size_t met = count(near, evidence->near_counts, part->count);
    /* The totals have left the caches since the last window, and this overlaps their misses. */
    for (size_t i = 0; i < met; i++) {
        const struct mt_origin_totals *totals = &evidence->totals[near->met[i]];
        __builtin_prefetch(&totals->accesses[part->group]);
        __builtin_prefetch(totals->near_time);
        __builtin_prefetch(totals->near[part->group]);
    }
    for (size_t i = 0; i < part->count; i++) {
        struct mt_near_access access = near->accesses[i];
        if (!access.time)
            mt_unresolved_add(unresolved, access.origin, 1);
        else if (part->misses)
            mt_set_outcome_add(evidence, part, i, access.origin, access.distance, part->weight);
        if (access.time && access.distance >= MT_FAR_LINES)
            mt_evidence_add_pair(evidence, access.user, access.origin, MT_NEAR_OCTAVE, MT_FAR_BIN,
                                 part->weight);
    }
    for (size_t i = 0; i < met; i++)
        weigh(&evidence->totals[near->met[i]], &evidence->near_counts[near->met[i]], part);
}
