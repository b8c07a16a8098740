/* Reuse distances in the stream that all threads' windows make together, as a cache that they share
 * sees it. It follows a hashed sample of the lines. Any thread may add to it. Signal-safe. */
#ifndef MT_MODEL_SHARING_MERGED_H
#define MT_MODEL_SHARING_MERGED_H

#include "base/lock.h"
#include "model/sharing/tally.h"
#include "model/stack.h"
#include "runtime/session/accesses.h"

/* A zeroed struct is an empty stream. */
struct mt_merged {
    bool exact; /* it has every access, so a line that is new to it is new to the program */
    struct mt_lock lock;
    _Atomic unsigned threads;
    _Atomic uint64_t round;       /* counts the times that it started afresh */
    _Atomic unsigned sample_bits; /* one line in 2^this is followed */
    struct mt_stack stack;
};

/* One thread's part in it. Zero it to start. */
struct mt_merged_source {
    uint16_t number;
    uint64_t round, random;
    bool counted; /* its present window has been long enough to count */
};

void mt_merged_add(struct mt_merged *merged, struct mt_merged_source *source,
                   const struct mt_accesses *batch, struct mt_tally *tally);

#endif
