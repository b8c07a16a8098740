/* Measures the reuses within chains, which need no stack. Signal-safe. */
#ifndef MT_MODEL_EXACT_NEAR_H
#define MT_MODEL_EXACT_NEAR_H

#include "model/exact/chains.h"
#include "model/origins.h"

enum { MT_NEAR_BINS = 8, MT_NEAR_TIME_BINS = 4 };

/* One origin's. */
struct mt_near_tally {
    uint64_t counts[MT_NEAR_BINS * MT_NEAR_TIME_BINS *
                    2]; /* by kind: distance bin, time bin and whether spatial */
};

/* What is found about each access of a block. */
struct mt_near {
    struct mt_chains chains;
    uint16_t origin[MT_CHAIN_BLOCK];
    uint64_t used[MT_CHAIN_BLOCK + 1]; /* a bit for each byte that its chain has used so far */

    /* Scratch. */
    _Alignas(64) int8_t skipped[MT_CHAIN_GROUP + MT_CHAIN_BLOCK];
    uint8_t kind[MT_CHAIN_BLOCK];
    uint16_t source[MT_CHAIN_BLOCK];
};

/* Given the block's chains, fills in the rest and adds the reuses to `tallies`, which is by origin.
 */
void mt_near_count(struct mt_near *near, struct mt_origins *origins, const mt_entry *entries,
                   size_t count, struct mt_near_tally *tallies, enum mt_cpu cpu);

void mt_near_describe(const struct mt_near_tally *tally, struct mt_locality *locality);

#endif
