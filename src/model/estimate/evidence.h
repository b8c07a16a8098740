/* What windows and watchpoints have shown of one thread's reuse (docs/internals/estimator.md).
 * Signal-safe. One thread adds to it, and any may read it, since nothing in it moves.
 *
 * An access's reuse time is the number of accesses since its cache line was last used. Times are
 * grouped into octaves: octave j holds those from 2^(j-1) up to 2^j, and the near octave also holds
 * all shorter ones. For each octave the evidence answers one question: of the accesses that had no
 * shorter time, what share had a time in this octave, and at what distance? */
#ifndef MT_MODEL_ESTIMATE_EVIDENCE_H
#define MT_MODEL_ESTIMATE_EVIDENCE_H

#include "model/cache/geometry.h"
#include "model/origins.h"

enum {
    MT_NEAR_OCTAVE = 10,
    MT_OCTAVES = 44,             /* 2^43 accesses take hours */
    MT_SURVIVED = MT_REUSE_BINS, /* in place of a bin: the time is of a later octave */
    MT_SET_BINS = 17,            /* distances up to 4 MiB, twice the largest second-level cache */
    MT_WATCH_SAMPLES = 32,
    MT_RECENT_OUTCOMES = 512,
    MT_NEAR_UNRESOLVED = MT_NEAR_OCTAVE + 1, /* past the bins of the near stage's distances */
};

/* The weights of an origin's reuses in one bin of distance that went through the simulated caches,
 * of those among them that missed each level, and of the misses that were conflicts. */
struct mt_set_evidence {
    double seen, missed[MT_SET_LEVELS], conflicts[MT_SET_LEVELS];
};

struct mt_origin_totals {
    /* Its estimated accesses in the whole run, kept apart by the group of the window that saw them.
     */
    double accesses[MT_REPLICATES];
    /* These are plain counts of what windows saw. */
    uint64_t seen;                          /* accesses in near stages */
    uint64_t near_time[MT_NEAR_OCTAVE / 2]; /* their reuses, by the report's bins of time */
    uint64_t near_spatial;                  /* those of the reuses that were spatial */
    uint64_t far_seen, far_spatial;         /* the same for reuses in later stages */
    uint64_t early_tries, early_reuses;     /* in the first few octaves past the near one */
    /* The outcomes of the near stages, as weights: by group, and by bin or MT_NEAR_UNRESOLVED. */
    float near[MT_REPLICATES][MT_NEAR_UNRESOLVED + 1];
    struct mt_set_evidence sets[MT_SET_BINS];
};

/* What one near stage has seen of an origin, before it is added to the totals. */
struct mt_near_counts {
    uint16_t seen, spatial;
    uint16_t bins[MT_NEAR_UNRESOLVED + 1], times[MT_NEAR_OCTAVE / 2];
};

/* What was seen of an access. It would have been noticed had its reuse time been of any octave from
 * `first` to `last`. The time was of octave `last`, with its distance in `bin`; or, if `bin` is
 * MT_SURVIVED, it was longer. */
struct mt_reuse_outcome {
    uint16_t origin, first, last, bin;
};

struct mt_outcome_row {
    struct mt_reuse_outcome outcome;
    uint64_t seen;
    double weights[MT_REPLICATES]; /* the accesses of the run that those stand for, by group */
};

struct mt_outcome_table {
    struct mt_table rows;
    struct mt_outcome_row *recent[MT_RECENT_OUTCOMES]; /* by a hash; it saves most searches */
    uint64_t dropped;                                  /* outcomes that found the table full */
};

/* Far reuses by one origin of cache lines that another had used last. */
struct mt_pair_evidence {
    uint16_t use, reuse;
    uint32_t octave;
    double weight, weighted_bins;
};

/* To turn a watched reuse time into a distance, the estimate needs to know what the thread did
 * meanwhile. Only unresolved accesses can have added to the distance, so a watch keeps a sample of
 * those, and each member of the sample stands for an equal number of them. */
struct mt_watch_sample {
    uint16_t origin;
    uint16_t octave; /* the access's own reuse time was of a later octave than this */
    float from, to;  /* it was made between these many accesses after the watched line's use */
};

/* A stretch of a thread's run outside MPI: its accesses, and what they take without sampling. */
struct mt_access_time {
    double accesses, ns;
};

/* A cache line that was watched for its next use. */
struct mt_watch {
    uint16_t origin; /* of its last use */
    uint8_t group;
    uint8_t first_octave; /* an earlier reuse could not have been timed */
    bool reused;
    double weight;
    double time;  /* from the use to the reuse, or to the end of the watch so far */
    double ns;    /* the same in nanoseconds, once it is reused */
    double depth; /* the distance that it had reached when the watch began */
    uint64_t reuse_place;
    double sampled; /* the accesses that the samples stand for together */
    struct mt_watch_sample samples[MT_WATCH_SAMPLES];
};

struct mt_evidence {
    struct mt_geometry geometry;
    struct mt_origins origins;
    struct mt_origin_totals *totals;    /* by origin */
    struct mt_near_counts *near_counts; /* by origin; all 0 between the parts of a window */
    struct mt_outcome_table outcomes;   /* of the stages after the near one */
    struct mt_outcome_table page_outcomes;
    struct mt_table pairs;
    struct mt_pair_evidence *latest_pair; /* it saves most searches */
    struct mt_watch *watches;             /* a uniform sample of those offered */
    uint32_t watch_count, most_watches;
    uint64_t watches_offered;
    struct mt_access_time run; /* that the windows stand for */
};

/* In a zeroed struct, first set origins.find_object and the geometry. `size` is the most origins;
 * each takes about 1,800 bytes once it is used. False without memory. */
bool mt_evidence_open(struct mt_evidence *evidence, uint32_t size);
void mt_evidence_clear(struct mt_evidence *evidence);
void mt_evidence_free(struct mt_evidence *evidence);

static inline const struct mt_outcome_row *mt_outcome_at(const struct mt_outcome_table *outcomes,
                                                         size_t index)
{
    return mt_table_at(&outcomes->rows, index);
}

static inline const struct mt_pair_evidence *mt_pair_at(const struct mt_evidence *evidence,
                                                        size_t index)
{
    return mt_table_at(&evidence->pairs, index);
}

/* The slow part of mt_outcomes_add. */
struct mt_outcome_row *mt_outcomes_row(struct mt_outcome_table *outcomes,
                                       struct mt_reuse_outcome outcome);

static MT_ALWAYS_INLINE void mt_outcomes_add(struct mt_outcome_table *outcomes,
                                             struct mt_reuse_outcome outcome, unsigned group,
                                             double weight)
{
    size_t slot = (outcome.origin * 13U + outcome.last * 613U + outcome.bin) % MT_RECENT_OUTCOMES;
    struct mt_outcome_row *row = outcomes->recent[slot];
    if (!row || __builtin_memcmp(&row->outcome, &outcome, sizeof outcome) != 0)
        row = outcomes->recent[slot] = mt_outcomes_row(outcomes, outcome);
    if (row) {
        row->seen++;
        row->weights[group] += weight;
    }
}

void mt_evidence_add_pair(struct mt_evidence *evidence, uint16_t use, uint16_t reuse,
                          unsigned octave, unsigned bin, double weight);

/* Room for one more watch. When the evidence is full, this is either the place of an earlier watch
 * or NULL, by chances that keep the sample uniform. */
struct mt_watch *mt_evidence_add_watch(struct mt_evidence *evidence, uint64_t random);

static inline unsigned mt_time_octave(double time)
{
    unsigned octave = time < 0x1p62 ? mt_bit_length((uint64_t)time) : MT_OCTAVES;
    return MT_MAX(MT_MIN(octave, MT_OCTAVES - 1U), (unsigned)MT_NEAR_OCTAVE);
}

#endif
