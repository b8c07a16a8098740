/* Puts watchpoints on cache lines that a window did not see again, to time reuse that is longer
 * than any window. All times here are readings of the access clock, in accesses
 * unless they say otherwise. Signal-safe. */
#ifndef MT_MODEL_SAMPLER_WATCHES_H
#define MT_MODEL_SAMPLER_WATCHES_H

#include "model/estimate/candidates.h"
#include "model/estimate/timeline.h"
#include "model/sampler/machine.h"

struct mt_watch_slot {
    struct mt_watch *watch; /* in the evidence; NULL while the watchpoint is free */
    double used, began;     /* when the cache line was last used, and when the watch began */
    double began_ns;        /* the same in nanoseconds */
    double limit;           /* the reuse time at which the watch is given up */
    double parts;           /* see mt_candidate */
};

struct mt_watches {
    const struct mt_sampler_machine *machine;
    struct mt_watch_slot slots[MT_MOST_WATCHES]; /* one for each watchpoint */
    struct mt_timeline timeline;
    uint64_t armed, traps, refused;
    int refusal; /* why the last of the refused ones could not be armed: an errno value */
};

struct mt_watch_timing {
    struct mt_access_time now;
    double rate; /* accesses in a nanosecond just now */
    double tick; /* the usual time between two ticks */
};

/* Ends every watch, and forgets the counts and the timeline. */
void mt_watches_reset(struct mt_watches *watches);

bool mt_watches_have_room(const struct mt_watches *watches);

/* Watches the cache line if a watchpoint is free and the evidence has room. */
void mt_watches_offer(struct mt_watches *watches, struct mt_evidence *evidence,
                      const struct mt_candidate *candidate, const struct mt_watch_timing *timing,
                      uint64_t random);

/* Ends a watch with a reuse by the instruction at `place`. A `place` of 0 means an access that does
 * not count, such as one of MPI's: the watch then shows only that there was no reuse until now. */
void mt_watches_hit(struct mt_watches *watches, unsigned watchpoint, struct mt_access_time now,
                    uint64_t place);

/* Brings every watch up to `now`, and gives up those that have reached their limit. */
void mt_watches_age(struct mt_watches *watches, double now);

/* Ends every watch without a reuse. */
void mt_watches_drop_all(struct mt_watches *watches);

#endif
