/* What one thread has seen of sharing. One thread adds to a tally, and any may read it.
 * Instructions are known by their place, as in struct mt_site. Signal-safe. */
#ifndef MT_MODEL_SHARING_TALLY_H
#define MT_MODEL_SHARING_TALLY_H

#include "base/table.h"

/* How much of an instruction's work each method saw. */
struct mt_exposure {
    uint64_t place;
    double in_stretches; /* accesses */
    double visits;       /* that it began in a stretch, and that a probe could have followed */
    double in_merged;    /* accesses whose distance in the merged stream could be told */
};

/* Who invalidated whose line. `object` is the caller's number for a data object. */
struct mt_parties {
    uint64_t victim, writer;
    uint64_t object, is_false;
};

struct mt_clashes {
    struct mt_parties parties;
    double observed, invalidations;
    double in_step; /* the observations of threads that ran side by side */
};

/* How the wait for a line's next use ended. */
enum mt_fate {
    MT_FATE_GIVEN_UP,
    MT_FATE_OWN,     /* nothing but the same thread's use */
    MT_FATE_FOREIGN, /* of a probe: another thread's store came between. Of a distance: it was
                        another thread that had used the line last */
};

/* Probes of the visits that `place` began, or distances in the merged stream that it closed. */
struct mt_fate_count {
    uint64_t place;
    uint32_t fate, bin;        /* mt_survival_bin of nanoseconds or of lines */
    struct mt_parties parties; /* of a probe with MT_FATE_FOREIGN */
    double count;
    /* Of a probe with MT_FATE_FOREIGN: how many invalidations they stand for, given that a probe
     * misses the stores to most of its line. */
    double invalidations;
};

/* Start it with mt_tally_clear. */
struct mt_tally {
    struct mt_table exposures, clashes, probes, distances;
    uint64_t accesses, merged_windows;
    uint64_t busy_ns, traced_ns; /* see sampling/sharing/coverage.h */
    uint64_t dropped;            /* rows that a full table had no room for */
};

void mt_tally_clear(struct mt_tally *tally);

/* Each adds its values to the row with the same key. */
void mt_tally_exposure(struct mt_tally *tally, const struct mt_exposure *exposure);
void mt_tally_clashes(struct mt_tally *tally, const struct mt_clashes *clashes);
void mt_tally_probe(struct mt_tally *tally, const struct mt_fate_count *probe);
void mt_tally_distance(struct mt_tally *tally, const struct mt_fate_count *distance);

/* Adds to `sum`, whose tables have no limit; release it with mt_tally_free. */
struct mt_tally mt_tally_empty_sum(void);
void mt_tally_add(struct mt_tally *sum, const struct mt_tally *term);
void mt_tally_free(struct mt_tally *sum);

#endif
