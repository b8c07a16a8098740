#include "model/estimate/evidence.h"

#include "base/pages.h"

#include <string.h>

static size_t array_bytes(const struct mt_evidence *evidence)
{
    return evidence->origins.table.limit *
               (sizeof *evidence->totals + sizeof *evidence->near_counts) +
           evidence->most_watches * sizeof *evidence->watches;
}

bool mt_evidence_open(struct mt_evidence *evidence, uint32_t size)
{
    evidence->outcomes.rows = (struct mt_table)MT_TABLE_OF(struct mt_outcome_row, seen, 2 * size);
    evidence->page_outcomes.rows = (struct mt_table)MT_TABLE_OF(struct mt_outcome_row, seen, size);
    evidence->pairs = (struct mt_table)MT_TABLE_OF(struct mt_pair_evidence, weight, size);
    evidence->most_watches = size / 8;
    if (!mt_origins_open(&evidence->origins, size))
        return false;
    evidence->totals = mt_pages_get(array_bytes(evidence));
    if (!evidence->totals)
        return false;
    evidence->watches = (struct mt_watch *)(evidence->totals + size);
    evidence->near_counts = (struct mt_near_counts *)(evidence->watches + evidence->most_watches);
    return true;
}

static void clear_outcomes(struct mt_outcome_table *outcomes)
{
    memset(outcomes->recent, 0, sizeof outcomes->recent);
    mt_table_clear(&outcomes->rows);
    outcomes->dropped = 0;
}

void mt_evidence_clear(struct mt_evidence *evidence)
{
    memset(evidence->totals, 0, evidence->origins.table.count * sizeof *evidence->totals);

    mt_origins_clear(&evidence->origins);
    clear_outcomes(&evidence->outcomes);
    clear_outcomes(&evidence->page_outcomes);
    mt_table_clear(&evidence->pairs);
    evidence->latest_pair = NULL;
    evidence->run = (struct mt_access_time){0};
    evidence->watch_count = 0;
    evidence->watches_offered = 0;
}

void mt_evidence_free(struct mt_evidence *evidence)
{
    mt_pages_put(evidence->totals, array_bytes(evidence));
    mt_origins_free(&evidence->origins);
    mt_table_free(&evidence->outcomes.rows);
    mt_table_free(&evidence->page_outcomes.rows);
    mt_table_free(&evidence->pairs);
}

struct mt_outcome_row *mt_outcomes_row(struct mt_outcome_table *outcomes,
                                       struct mt_reuse_outcome outcome)
{
    struct mt_outcome_row *row = mt_table_get(&outcomes->rows, &outcome);
    outcomes->dropped += !row;
    return row;
}

void mt_evidence_add_pair(struct mt_evidence *evidence, uint16_t use, uint16_t reuse,
                          unsigned octave, unsigned bin, double weight)
{
    struct mt_pair_evidence *pair = evidence->latest_pair;
    if (!pair || pair->use != use || pair->reuse != reuse || pair->octave != octave)
        pair = evidence->latest_pair =
            mt_table_get(&evidence->pairs,
                         &(struct mt_pair_evidence){.use = use, .reuse = reuse, .octave = octave});
    if (pair) {
        pair->weight += weight;
        pair->weighted_bins += weight * bin;
    }
}

struct mt_watch *mt_evidence_add_watch(struct mt_evidence *evidence, uint64_t random)
{
    /* Reservoir sampling. */
    uint64_t at = random % ++evidence->watches_offered;
    if (evidence->watch_count < evidence->most_watches)
        at = evidence->watch_count++;
    if (at >= evidence->most_watches)
        return NULL;
    memset(&evidence->watches[at], 0, offsetof(struct mt_watch, samples));
    return &evidence->watches[at];
}
