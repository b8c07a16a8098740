/* The warm-up and the near stage of a window (window.h), which follow every cache line. Every
 * window has them, so they are kept quick: they count in small integers, and give each origin's
 * counts their weight only at the end. Signal-safe. */
#ifndef MT_MODEL_ESTIMATE_NEAR_STAGE_H
#define MT_MODEL_ESTIMATE_NEAR_STAGE_H

#include "model/estimate/recency.h"
#include "model/estimate/stage.h"

struct mt_near_stage {
    /* A bit for each position whose access is still the latest on its cache line. */
    uint64_t latest[2 * MT_WARM_UP / 64 + 1];

    /* Scratch. */
    uint16_t met[MT_WARM_UP + 1]; /* the origins that have counts */
    struct mt_near_access {
        uint16_t origin, user; /* its own, and that of the cache line's last use */
        uint16_t time;         /* 0 if it is unresolved */
        uint16_t distance : 15, spatial : 1;
    } accesses[MT_WARM_UP];
};

/* For a part of stage 0. */
void mt_warm_up_feed(struct mt_recency *recency, struct mt_origins *origins,
                     const struct mt_stage_part *part);

void mt_near_stage_feed(struct mt_near_stage *near, struct mt_recency *recency,
                        struct mt_evidence *evidence, const struct mt_stage_part *part,
                        struct mt_unresolved_tally *unresolved);

#endif
