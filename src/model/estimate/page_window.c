#include "model/estimate/page_window.h"

#include "arch/variants.h"

enum {
    /* The sample is halved at each stage, for as long as it leaves this many of the TLB's entries.
     * The hash spreads pages evenly enough to tell a distance of 64 to within a few. */
    FEWEST_SAMPLED_ENTRIES = 64,
    MOST_PAGES =
        4096, /* of the sample; any further page counts as a miss, as it nearly always is */
};

bool mt_page_window_begin(struct mt_page_window *pages, uint64_t seed)
{
    pages->sample = mt_line_sample_make(seed, MT_PAGE_BITS);

    pages->stack.limit = MOST_PAGES;
    return mt_stack_clear(&pages->stack);
}

static bool is_kept(const struct mt_line *page, void *sample)
{
    return mt_line_sample_keeps(sample, page->last << (MT_PAGE_BITS - MT_LINE_BITS));
}

static MT_ALWAYS_INLINE struct mt_reuse_outcome follow(struct mt_page_window *pages,
                                                       struct mt_evidence *evidence,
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
    struct mt_line *page = mt_stack_find(&pages->stack, mt_page_as_line(entry, false));
    uint32_t distance =
        page ? mt_stack_use(&pages->stack, &pages->stack.top, page) : MT_STACK_FIRST_USE;
    unsigned octave = distance == MT_STACK_FIRST_USE
                          ? MT_OCTAVES
                          : mt_bit_length(part->position + at - page->when);
    if (page)
        page->when = part->position + at;
    /* Of a page that is new to the window, only a least distance is known. That may be enough. */
    uint64_t least = (uint64_t)MT_MIN(distance, pages->stack.count - 1) << pages->sample.shift;
    outcome.last = (uint16_t)MT_MIN(MT_MAX(octave, (unsigned)MT_NEAR_OCTAVE), part->stage);
    outcome.bin = least >= evidence->geometry.tlb_entries ? MT_TLB_MISS
                  : octave > part->stage                  ? MT_SURVIVED
                                                          : MT_TLB_HIT;
    return outcome;
}

static MT_ALWAYS_INLINE void feed(struct mt_page_window *pages, struct mt_evidence *evidence,
                                  const struct mt_stage_part *part, const uint16_t *picked,
                                  size_t count)
{
    double weight = part->weight * (double)(UINT64_C(1) << pages->sample.shift);
    for (size_t i = 0; i < count; i++) {
        struct mt_reuse_outcome outcome = follow(pages, evidence, part, picked[i]);
        /* Later stages measure only the accesses that were not resolved within the near octave. */
        if (part->stage && outcome.last >= outcome.first)
            mt_outcomes_add(&evidence->page_outcomes, outcome, part->group, weight);
    }
}

MT_FOR_AVX2 static void feed_with_avx2(struct mt_page_window *pages, struct mt_evidence *evidence,
                                       const struct mt_stage_part *part, const uint16_t *picked,
                                       size_t count)
{
    feed(pages, evidence, part, picked, count);
}

void mt_page_window_feed(struct mt_page_window *pages, struct mt_evidence *evidence,
                         const struct mt_stage_part *part, uint16_t *picked)
{
    if (part->stage > MT_NEAR_OCTAVE + pages->sample.shift &&
        evidence->geometry.tlb_entries >> (pages->sample.shift + 1) >= FEWEST_SAMPLED_ENTRIES) {
        pages->sample.shift++;
        mt_stack_retain(&pages->stack, is_kept, &pages->sample);
    }
    size_t count = mt_line_sample_pick(&pages->sample, part->entries, part->count, picked);
    if (MT_HAS_AVX2)
        feed_with_avx2(pages, evidence, part, picked, count);
    else
        feed(pages, evidence, part, picked, count);
}
