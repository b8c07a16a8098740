/* What windows and watchpoints have shown of one thread's reuse (docs/user/accuracy.md).
 * Signal-safe. One thread adds to it, and any may read it: nothing in it moves.
 *
 * An access's reuse time is the number of accesses since its line was last used. Octave j holds the
 * times from 2^(j-1) up to 2^j; the near octave also holds all below. For each octave the evidence
 * says what share of the accesses that had no shorter time fell into it, and at what distance. */
#ifndef MT_MODEL_ESTIMATE_EVIDENCE_H
#define MT_MODEL_ESTIMATE_EVIDENCE_H

#include "model/origins.h"

enum {
    MT_NEAR_OCTAVE = 10,
    MT_OCTAVES = 44,
    MT_SURVIVED = MT_REUSE_BINS, /* in place of a bin: the time is of a later octave */
    MT_WATCH_SAMPLES = 32,
    MT_RECENT_OUTCOMES = 2048,
};

/* Weights are numbers of accesses of the whole run, kept apart by the group of their window. */
struct mt_origin_totals {
    double accesses[MT_REPLICATES];
    /* Plain counts of its accesses in near stages, their reuses, and later stages' reuses. */
    uint64_t seen, near_time[MT_NEAR_OCTAVE / 2], near_spatial, far_seen, far_spatial;
    uint64_t early_tries, early_reuses; /* in the first few octaves past the near one */
};

/* Accesses whose time was of no octave before `first`: it was of `last`, or else later. */
struct mt_reuse_outcome {
    uint16_t origin, first, last, bin;
};

struct mt_outcome_row {
    struct mt_reuse_outcome outcome;
    uint64_t seen;
    double weights[MT_REPLICATES];
};

struct mt_pair_evidence {
    uint16_t use, reuse;
    uint32_t octave;
    double weight, weighted_bins;
};

/* An equal part of the accesses, made while a line was watched, whose own lines had not been used
 * for a time of `octave` or less. It stands for those from `from` to `to` accesses after the use.
 */
struct mt_watch_sample {
    uint16_t origin, octave;
    float from, to;
};

/* A line that was watched for its next use. */
struct mt_watch {
    uint16_t origin;
    uint8_t group, first_octave; /* an earlier reuse could not have been timed */
    bool reused;
    double weight;
    double time;  /* from the use to the reuse, or to the end of the watch so far */
    double depth; /* its distance when the watch began */
    uint64_t reuse_place;
    double sampled; /* the accesses that the samples stand for */
    struct mt_watch_sample samples[MT_WATCH_SAMPLES];
};

struct mt_evidence {
    struct mt_origins origins;
    struct mt_origin_totals *totals; /* by origin */
    struct mt_table outcomes, pairs;
    struct mt_watch *watches; /* a uniform sample of those offered */
    uint32_t watch_count, most_watches;
    uint64_t watches_offered;
    struct mt_outcome_row *recent[MT_RECENT_OUTCOMES]; /* saves most searches */
    uint64_t dropped;                                  /* outcomes that found their table full */
};

/* Set origins.find_object in a zeroed struct first. `size` is the most origins; each takes about
 * 600 bytes. False without memory. */
bool mt_evidence_open(struct mt_evidence *evidence, uint32_t size);
void mt_evidence_clear(struct mt_evidence *evidence);
void mt_evidence_free(struct mt_evidence *evidence);

static inline const struct mt_outcome_row *mt_outcome_at(const struct mt_evidence *evidence,
                                                         size_t index)
{
    return mt_table_at(&evidence->outcomes, index);
}

static inline const struct mt_pair_evidence *mt_pair_at(const struct mt_evidence *evidence,
                                                        size_t index)
{
    return mt_table_at(&evidence->pairs, index);
}

/* The slow part of mt_evidence_add. */
struct mt_outcome_row *mt_evidence_row(struct mt_evidence *evidence,
                                       struct mt_reuse_outcome outcome);

static MT_ALWAYS_INLINE void mt_evidence_add(struct mt_evidence *evidence,
                                             struct mt_reuse_outcome outcome, unsigned group,
                                             double weight)
{
    size_t slot = (outcome.origin * 13U + outcome.last * 613U + outcome.bin) % MT_RECENT_OUTCOMES;
    struct mt_outcome_row *row = evidence->recent[slot];
    if (!row || __builtin_memcmp(&row->outcome, &outcome, sizeof outcome) != 0)
        row = evidence->recent[slot] = mt_evidence_row(evidence, outcome);
    if (row) {
        row->seen++;
        row->weights[group] += weight;
    }
}

void mt_evidence_add_pair(struct mt_evidence *evidence, uint16_t use, uint16_t reuse,
                          unsigned octave, unsigned bin, double weight);

/* Room for one more watch, which may be that of an earlier one; or NULL if it is not wanted. */
struct mt_watch *mt_evidence_add_watch(struct mt_evidence *evidence, uint64_t random);

static inline unsigned mt_time_octave(double time)
{
    unsigned octave = time < 0x1p62 ? mt_bit_length((uint64_t)time) : MT_OCTAVES;
    return MT_MAX(MT_MIN(octave, MT_OCTAVES - 1U), (unsigned)MT_NEAR_OCTAVE);
}

#endif
