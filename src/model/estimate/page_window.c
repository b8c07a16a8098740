#include "model/estimate/page_window.h"

/* The sample is halved at each stage, for as long as it leaves this many of the TLB's entries. The
 * hash spreads pages evenly enough to tell a distance of 64 to within a few. */
enum { FEWEST_SAMPLED_ENTRIES = 64 };

void mt_page_window_begin(struct mt_page_window *pages, uint64_t seed)
{
    pages->sample = mt_line_sample_make(seed, MT_PAGE_BITS);
    mt_recency_clear(&pages->recency);
}

/* Notes the use of a page at position `now`, and returns that of its last use, or 0. A page that
 * finds no room stays new, and so counts as a miss, as it nearly always is. */
static mt_position use(struct mt_recency *recency, mt_entry entry, mt_position now)
{
    mt_entry page = mt_page_as_line(entry, false);
    uint32_t number =
        mt_recency_room(recency) ? mt_recency_find(recency, page) : *mt_recency_slot(recency, page);
    mt_position before = recency->when[number];
    recency->when[number] = number ? now : 0;
    return before;
}

static struct mt_reuse_outcome follow(struct mt_page_window *pages, struct mt_evidence *evidence,
                                      const struct mt_stage_part *part, size_t at)
{
    mt_entry entry = part->entries[at];
    struct mt_reuse_outcome outcome = {mt_origins_of(&evidence->origins, entry)->origin,
                                       MT_MIN(part->stage, MT_NEAR_OCTAVE + 1U), MT_NEAR_OCTAVE,
                                       MT_TLB_HIT};
    /* The few huge pages are left out. real_misses.c works their misses out from the object's size.
     */
    if (mt_origin_at(&evidence->origins, outcome.origin)->huge_pages)
        return outcome;
    mt_position now = (mt_position)(part->position + at + 1);
    mt_position before = use(&pages->recency, entry, now);
    uint64_t time = before ? (uint64_t)(now - before) : UINT32_MAX;
    uint32_t entries = evidence->geometry.tlb_entries;
    unsigned octave = mt_bit_length(time), shift = pages->sample.shift;
    /* Of a page that is new to the window, only a least distance is known. That may be enough. */
    bool misses =
        time > entries && (uint64_t)(pages->recency.count - 1) << shift >= entries &&
        (!before || (uint64_t)(mt_recency_since(&pages->recency, before) - 1) << shift >= entries);
    outcome.last = (uint16_t)MT_MIN(MT_MAX(octave, (unsigned)MT_NEAR_OCTAVE), part->stage);
    outcome.bin = misses ? MT_TLB_MISS : octave > part->stage ? MT_SURVIVED : MT_TLB_HIT;
    return outcome;
}

static void halve_pages(struct mt_page_window *pages)
{
    pages->sample.shift++;
    struct mt_line_sample as_lines = pages->sample;
    as_lines.unit_bits = MT_LINE_BITS;
    mt_recency_retain(&pages->recency, &as_lines);
}

void mt_page_window_feed(struct mt_page_window *pages, struct mt_evidence *evidence,
                         const struct mt_stage_part *part, uint16_t *picked)
{
    if (part->stage > MT_NEAR_OCTAVE + pages->sample.shift &&
        evidence->geometry.tlb_entries >> (pages->sample.shift + 1) >= FEWEST_SAMPLED_ENTRIES)
        halve_pages(pages);
    size_t count = mt_line_sample_pick(&pages->sample, part->entries, part->count, picked);
    double weight = part->weight * (double)(UINT64_C(1) << pages->sample.shift);
    for (size_t i = 0; i < count; i++) {
        struct mt_reuse_outcome outcome = follow(pages, evidence, part, picked[i]);
        /* Later stages measure only the accesses that were not resolved within the near octave. */
        if (part->stage && outcome.last >= outcome.first)
            mt_outcomes_add(&evidence->page_outcomes, outcome, part->group, weight);
    }
}
