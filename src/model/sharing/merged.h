/* Reuse distances in the stream that all threads' windows make together, as a cache that they share
 * sees it. It follows a hashed sample of the lines. Any thread may add to it. Signal-safe. */
#ifndef MT_MODEL_SHARING_MERGED_H
#define MT_MODEL_SHARING_MERGED_H

#include "base/lock.h"
#include "model/sharing/tally.h"
#include "model/stack.h"

/* A zeroed struct is an empty stream. */
struct mt_merged {
    bool exact; /* it has every access, so a line that is new to it is new to the program */
    struct mt_lock lock;
    _Atomic unsigned threads;
    _Atomic uint64_t round; /* a round is one window of each thread; the stack starts afresh */
    _Atomic unsigned sample_bits; /* one line in 2^this is followed */
    struct mt_stack stack;
};

/* One thread's part in it. Zero it to start. */
struct mt_merged_source {
    uint16_t number;
    uint64_t round, random;
    bool counted; /* its present window has been long enough to count */
};

/* Consecutive accesses of one thread. */
struct mt_merged_batch {
    const mt_entry *entries;
    size_t count;
    const struct mt_site *sites; /* by mt_entry_site */
    bool opens_window;
};

void mt_merged_add(struct mt_merged *merged, struct mt_merged_source *source,
                   const struct mt_merged_batch *batch, struct mt_tally *tally);

#endif
