/* From what the windows and probes saw of sharing to figures for the whole run. Pure. */
#ifndef MT_MODEL_SHARING_ESTIMATE_H
#define MT_MODEL_SHARING_ESTIMATE_H

#include "model/sharing/tally.h"
#include "profile/profile.h"

/* Some of the accesses that an instruction made in the whole run. */
struct mt_instruction_work {
    uint64_t place;
    double accesses;
    double far_accesses; /* farther than MT_LEAST_SHARED_BYTES in their own thread's stream */
};

/* Invalidations that one instruction suffered from another. */
struct mt_invalidations {
    struct mt_parties parties;
    double observed;      /* how often it was seen */
    double samples;       /* those of the observations that the estimate is scaled up from */
    double invalidations; /* estimated for the whole run */
};

struct mt_sharing_results {
    /* Called for each piece of the estimate. Pieces with equal parties add up. */
    void (*found)(void *self, const struct mt_invalidations *invalidations);
    void *self;
    struct mt_shared_reuse_row shared_reuse;
};

/* `sum` is all threads' tallies, and `work` all their accesses; it may repeat an instruction. */
void mt_sharing_estimate(const struct mt_tally *sum, const struct mt_instruction_work *work,
                         size_t work_count, struct mt_sharing_results *results);

#endif
