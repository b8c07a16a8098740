#include "reuse/exact.h"

#include "base/pages.h"
#include "reuse/cpu.h"
#include "reuse/follow.h"

enum {
    MOST_CELLS = 65535,
    MOST_PAIRS = 1 << 18,
    SOON_TIME_BINS = 4, /* most reuses come sooner, and take one count in place of three */
    /* Patterns need only a sample: this many accesses in a row, then a gap that grows to a limit.
     */
    VOTES = 1024,
    LONGEST_GAP = 1 << 16,
};

struct pair {
    uint32_t use, reuse;
    uint64_t reuses, bin_sum;
};

struct mt_exact_tally {
    uint64_t soon[2 * SOON_TIME_BINS + 1][SOON_TIME_BINS]
                 [2]; /* by distance, time and whether spatial */
    uint64_t reuse[MT_REUSE_BINS], time[MT_TIME_BINS], first, spatial;
    struct pair *latest_pair;
};

static const size_t TALLY_BYTES = MT_ROUND_UP(MOST_CELLS * sizeof(struct mt_exact_tally), 4096);

bool mt_exact_open(struct mt_exact *exact)
{
    exact->pairs = (struct mt_table)MT_TABLE_OF(struct pair, reuses, MOST_PAIRS);
    exact->tallies = mt_pages_get(TALLY_BYTES);
    return exact->tallies && mt_cells_open(&exact->cells, MOST_CELLS) &&
           mt_stack_clear(&exact->stack);
}

void mt_exact_clear(struct mt_exact *exact)
{
    mt_cells_clear(&exact->cells);
    mt_stack_clear(&exact->stack);
    mt_table_clear(&exact->pairs);
    mt_pages_zero(exact->tallies, TALLY_BYTES);
    exact->position = exact->next_vote = exact->dropped = 0;
}

void mt_exact_forget_lines(struct mt_exact *exact)
{
    mt_cells_evict_far(&exact->cells, &exact->stack, 0);
    mt_stack_clear(&exact->stack);
}

void mt_exact_free(struct mt_exact *exact)
{
    mt_cells_free(&exact->cells);
    mt_stack_free(&exact->stack);
    mt_table_free(&exact->pairs);
    mt_pages_put(exact->tallies, TALLY_BYTES);
}

static void count_pair(struct mt_exact *exact, const struct mt_use *use, unsigned bin)
{
    struct pair **pair = &exact->tallies[use->cell].latest_pair;
    if (!*pair || (*pair)->use != use->user)
        *pair = mt_table_get(&exact->pairs, &(struct pair){.use = use->user, .reuse = use->cell});
    if (*pair) {
        (*pair)->reuses++;
        (*pair)->bin_sum += bin;
    }
}

static MT_ALWAYS_INLINE void count_use(struct mt_exact *exact, struct mt_exact_tally *tally,
                                       const struct mt_use *use)
{
    unsigned bin = mt_bit_length(use->distance);
    unsigned time_bin = (unsigned)(63 ^ __builtin_clzll(mt_use_time(use) | 1)) / 2;
    if (MT_LIKELY(time_bin < SOON_TIME_BINS && use->distance != MT_STACK_FIRST_USE)) {
        tally->soon[bin][time_bin][mt_use_spatial(use)]++;
    } else if (use->distance == MT_STACK_FIRST_USE) {
        tally->first++;
    } else {
        tally->reuse[bin]++;
        tally->time[MT_MIN(time_bin, MT_TIME_BINS - 1U)]++;
        tally->spatial += mt_use_spatial(use);
        if (bin >= MT_FAR_BIN)
            count_pair(exact, use, bin);
    }
}

static MT_ALWAYS_INLINE void feed(struct mt_exact *exact, const mt_entry *entries, size_t count)
{
    struct mt_exact_tally *tallies = exact->tallies;
    struct mt_use uses[MT_FOLLOWED_AT_ONCE];
    while (count) {
        struct mt_block block = {entries, NULL, MT_MIN(count, MT_LENGTH(uses)), exact->position, 0};
        size_t done = mt_follow(&exact->cells, &exact->stack, block, uses);
        for (const struct mt_use *use = uses; use < uses + done; use++)
            count_use(exact, &tallies[use->cell], use);
        bool dropped = done < block.count;
        exact->dropped += dropped;
        exact->position += done + dropped;
        entries += done + dropped;
        count -= done + dropped;
    }
}

MT_FOR_AVX2 static void feed_with_avx2(struct mt_exact *exact, const mt_entry *entries,
                                       size_t count)
{
    feed(exact, entries, count);
}

void mt_exact_feed(struct mt_exact *exact, const mt_entry *entries, size_t count)
{
    if (exact->position >= exact->next_vote) {
        size_t votes = MT_MIN(count, (size_t)VOTES);
        mt_cells_vote(&exact->cells, entries, votes, false);
        exact->next_vote =
            exact->position + MT_MIN(exact->position / 256, LONGEST_GAP * votes / VOTES);
    }
    if (MT_HAS_AVX2)
        feed_with_avx2(exact, entries, count);
    else
        feed(exact, entries, count);
}

static struct mt_locality locality_of(const struct mt_exact_tally *tally)
{
    struct mt_locality locality = {.beyond = (double)tally->first,
                                   .spatial = (double)tally->spatial};
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++)
        locality.reuse[bin] = (double)tally->reuse[bin];
    for (size_t bin = 0; bin < MT_TIME_BINS; bin++)
        locality.time[bin] = (double)tally->time[bin];
    for (size_t bin = 0; bin < MT_LENGTH(tally->soon); bin++)
        for (size_t time_bin = 0; time_bin < SOON_TIME_BINS; time_bin++) {
            const uint64_t *counts = tally->soon[bin][time_bin];
            locality.reuse[bin] += (double)(counts[0] + counts[1]);
            locality.time[time_bin] += (double)(counts[0] + counts[1]);
            locality.spatial += (double)counts[1];
        }
    locality.accesses = locality.beyond;
    for (size_t bin = 0; bin < MT_REUSE_BINS; bin++)
        locality.accesses += locality.reuse[bin];
    locality.exact = locality.accesses;
    return locality;
}

void mt_exact_findings(const struct mt_exact *exact, const struct mt_findings *findings)
{
    for (size_t number = 1; number < exact->cells.table.count; number++) {
        const struct mt_cell *cell = mt_cell_at(&exact->cells, number);
        struct mt_locality locality = locality_of(&exact->tallies[number]);
        mt_cell_describe(cell, &locality);
        if (locality.accesses > 0)
            findings->cell(findings->self, cell, &locality);
    }
    for (size_t i = 0; i < exact->pairs.count; i++) {
        const struct pair *pair = mt_table_at(&exact->pairs, i);
        if (pair->reuses)
            findings->pair(findings->self, mt_cell_at(&exact->cells, pair->use),
                           mt_cell_at(&exact->cells, pair->reuse)->place, (double)pair->reuses,
                           (double)pair->bin_sum / (double)pair->reuses - 0.5);
    }
}
