#include "model/sharing/merged.h"

#include "model/sharing/survival.h"
#include "profile/profile.h"

enum {
    LEAST_SAMPLE_BITS = 6,
    MOST_LINES = 1 << 20,
    LEAST_LINES = MT_LEAST_SHARED_BYTES / MT_LINE_BYTES,
    CHOSEN_AT_ONCE = 256,
    MEAN_STEP = 64, /* between the accesses that are counted for their instruction's exposure */
};

/* A thread that has a second window in a round would leave a gap in the stream. */
static void open_window(struct mt_merged *merged, struct mt_merged_source *source)
{
    mt_lock(&merged->lock);
    if (!source->number)
        source->number = (uint16_t)++merged->threads;
    if (!merged->round || (source->round == merged->round && !merged->exact)) {
        /* All threads update the stack under one lock, so with more threads it follows fewer
         * lines. */
        merged->sample_bits = MT_MAX(mt_bit_length(merged->threads) + 3, LEAST_SAMPLE_BITS + 0U);
        merged->stack.limit = MOST_LINES;
        if (!mt_stack_clear(&merged->stack))
            mt_stack_free(&merged->stack);
        merged->round++;
    }
    source->round = merged->round;
    source->counted = false;
    mt_unlock(&merged->lock);
}

/* Until the stack is deeper than the least distance that is reported, a line that is new to it may
 * have been used just before the round began, so it tells nothing. */
static bool is_warm(const struct mt_merged *merged)
{
    return merged->exact || (uint64_t)merged->stack.count << merged->sample_bits >= LEAST_LINES;
}

static void use_line(struct mt_merged *merged, const struct mt_merged_source *source,
                     mt_entry entry, uint64_t place, struct mt_tally *tally)
{
    struct mt_stack *stack = &merged->stack;
    struct mt_line *line = mt_stack_find(stack, entry);
    uint32_t distance = line ? mt_stack_use(stack, &stack->top, line) : MT_STACK_FIRST_USE;
    struct mt_fate_count outcome = {.place = place, .count = 1 << merged->sample_bits};
    uint64_t lines = (uint64_t)MT_MIN(distance, stack->count) << merged->sample_bits;
    if (distance != MT_STACK_FIRST_USE)
        outcome.fate = line->user == source->number ? MT_FATE_OWN : MT_FATE_FOREIGN;
    else if (merged->exact && line)
        lines = UINT64_MAX >> 1;
    if (line)
        line->user = source->number;
    outcome.bin = mt_survival_bin(lines);
    if (lines >= LEAST_LINES)
        mt_tally_distance(tally, &outcome);
}

static void count_exposure(struct mt_merged_source *source, const struct mt_merged_batch *batch,
                           size_t from, size_t to, struct mt_tally *tally)
{
    tally->merged_windows += !source->counted;
    source->counted = true;
    for (size_t at = from; at < to; at += MEAN_STEP) {
        size_t chosen = at + mt_random(&source->random) % MEAN_STEP;
        if (chosen < to)
            mt_tally_exposure(
                tally, &(struct mt_exposure){
                           .place = batch->sites[mt_entry_site(batch->entries[chosen])].place,
                           .in_merged = MEAN_STEP});
    }
}

/* Takes the batch's entries from `from` on, as many as give a handful of the sampled lines, and
 * returns where it stopped. Each round samples other lines, so no one sample's luck lasts. */
static size_t add_some(struct mt_merged *merged, struct mt_merged_source *source,
                       const struct mt_merged_batch *batch, size_t from, struct mt_tally *tally)
{
    uint64_t round = merged->round, salt = mt_hash(round), previous = 0;
    uint64_t below = UINT64_MAX >> merged->sample_bits;
    size_t chosen[CHOSEN_AT_ONCE], count = 0, to = from, warm_from = SIZE_MAX;
    for (; to < batch->count && count < CHOSEN_AT_ONCE; to++) {
        uint64_t line = batch->entries[to] & MT_LINE_MASK;
        if (MT_UNLIKELY((line >> MT_LINE_BITS) * MT_GOLDEN_RATIO_64 + salt <= below) &&
            line != previous) {
            chosen[count++] = to;
            previous = line;
        }
    }
    mt_lock(&merged->lock);
    if (round == merged->round && merged->stack.slots) {
        source->round = round;
        warm_from = is_warm(merged) ? from : SIZE_MAX;
        for (size_t i = 0; i < count; i++) {
            mt_entry entry = batch->entries[chosen[i]];
            use_line(merged, source, entry, batch->sites[mt_entry_site(entry)].place, tally);
            if (warm_from == SIZE_MAX && is_warm(merged))
                warm_from = chosen[i];
        }
    }
    mt_unlock(&merged->lock);
    if (warm_from < to)
        count_exposure(source, batch, warm_from, to, tally);
    return to;
}

void mt_merged_add(struct mt_merged *merged, struct mt_merged_source *source,
                   const struct mt_merged_batch *batch, struct mt_tally *tally)
{
    if (batch->opens_window || !source->number)
        open_window(merged, source);
    for (size_t done = 0; done < batch->count;)
        done = add_some(merged, source, batch, done, tally);
}
