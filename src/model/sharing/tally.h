/* What one thread has seen of sharing, and the estimates for the whole run that follow from all
 * threads' tallies. One thread adds to a tally, and any may read it. Signal-safe. */
#ifndef MT_MODEL_SHARING_TALLY_H
#define MT_MODEL_SHARING_TALLY_H

#include "runtime/session/loadmap.h"

/* How much of an instruction's work each method saw. */
struct mt_exposure {
    mt_place place;
    double in_stretches; /* accesses */
    double visits;       /* that it began there, and that a probe could have followed */
    double in_merged;    /* accesses whose distance in the merged stream could be told */
};

/* Who invalidated whose line. `object` is a number of runtime/objects/objects.h. */
struct mt_parties {
    mt_place victim, writer;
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
struct mt_outcomes {
    mt_place place;
    uint32_t fate, bin;        /* mt_survival_bin of nanoseconds or of lines */
    struct mt_parties parties; /* of a probe with MT_FATE_FOREIGN */
    double count;
};

/* Start it with mt_tally_clear. */
struct mt_tally {
    struct mt_table exposures, clashes, probes, distances;
    uint64_t accesses, merged_windows;
    uint64_t busy_ns, traced_ns; /* see coverage.h */
    uint64_t dropped;            /* for a full table */
};

void mt_tally_clear(struct mt_tally *tally);

/* Each adds its values to the row with the same key. */
void mt_tally_exposure(struct mt_tally *tally, const struct mt_exposure *exposure);
void mt_tally_clashes(struct mt_tally *tally, const struct mt_clashes *clashes);
void mt_tally_probe(struct mt_tally *tally, const struct mt_outcomes *probe);
void mt_tally_distance(struct mt_tally *tally, const struct mt_outcomes *distance);

/* Adds to `sum`, whose tables have no limit; release it with mt_tally_free. */
struct mt_tally mt_tally_empty_sum(void);
void mt_tally_add(struct mt_tally *sum, const struct mt_tally *term);
void mt_tally_free(struct mt_tally *sum);

/* Fills the tables `sharing` and `shared_reuse` of a rank's profile. Each instruction's counts are
 * scaled to its accesses in the memory table, so that must be complete. */
void mt_tally_estimate(const struct mt_tally *sum, struct mt_profile *profile);

#endif
