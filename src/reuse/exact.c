#include "reuse/exact.h"

#include "base/pages.h"
#include "reuse/cpu.h"

enum {
    MOST_CELLS = 65535,
    MOST_PAIRS = 1 << 18,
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

static MT_ALWAYS_INLINE void count_pair(struct mt_exact *exact, const struct mt_line *line,
                                        uint16_t cell, unsigned bin)
{
    struct pair **pair = &exact->tallies[cell].latest_pair;
    if (!*pair || (*pair)->use != line->user)
        *pair = mt_table_get(&exact->pairs, &(struct pair){.use = line->user, .reuse = cell});
    if (*pair) {
        (*pair)->reuses++;
        (*pair)->bin_sum += bin;
    }
}

static MT_ALWAYS_INLINE void feed(struct mt_exact *exact, const mt_entry *entries, size_t count)
{
    struct mt_stack_top top = exact->stack.top;
    struct mt_exact_tally *tallies = exact->tallies;
    uint64_t now = exact->position;
    for (const mt_entry *end = entries + count; entries < end; entries++, now++) {
        mt_entry entry = *entries;
        const struct mt_site_cell *site = mt_cells_of(&exact->cells, entry);
        struct mt_line *line = mt_stack_find(&exact->stack, entry);
        if (MT_UNLIKELY(!line)) {
            exact->dropped++;
            continue;
        }
        uint16_t cell = site->cell;
        struct mt_exact_tally *tally = &tallies[cell];
        uint32_t distance = mt_stack_use(&exact->stack, &top, line);
        unsigned bin = mt_bit_length(distance);
        uint64_t elapsed = now - line->when;
        if (MT_UNLIKELY(distance >= MT_FAR_LINES)) {
            mt_cells_evict(&exact->cells, line);
            line->fetcher = cell;
            line->used = 0;
            if (distance != MT_STACK_FIRST_USE)
                count_pair(exact, line, cell, bin);
        }
        if (MT_UNLIKELY(distance == MT_STACK_FIRST_USE)) {
            tally->first++;
        } else {
            tally->reuse[bin]++;
            tally->time[MT_MIN((unsigned)(63 ^ __builtin_clzll(elapsed)) / 2, MT_TIME_BINS - 1U)]++;
            tally->spatial += (uint8_t)line->last != (uint8_t)entry;
        }
        line->last = entry;
        line->when = now;
        line->user = cell;
        line->used |= site->bytes << entry % MT_LINE_BYTES;
    }
    exact->stack.top = top;
    exact->position = now;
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

void mt_exact_findings(const struct mt_exact *exact, const struct mt_findings *findings)
{
    for (size_t number = 1; number < exact->cells.table.count; number++) {
        const struct mt_exact_tally *tally = &exact->tallies[number];
        const struct mt_cell *cell = mt_cell_at(&exact->cells, number);
        struct mt_locality locality = {.spatial = (double)tally->spatial};
        locality.accesses = locality.beyond = (double)tally->first;
        for (size_t bin = 0; bin < MT_REUSE_BINS; bin++)
            locality.accesses += locality.reuse[bin] = (double)tally->reuse[bin];
        for (size_t bin = 0; bin < MT_TIME_BINS; bin++)
            locality.time[bin] = (double)tally->time[bin];
        locality.exact = locality.accesses;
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
