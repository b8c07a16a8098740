/* Watches lines that a window did not see again, to time reuse that is longer than any window.
 * Signal-safe, and for the watched thread to call. */
#ifndef MT_SAMPLING_SOFTWARE_WATCHES_H
#define MT_SAMPLING_SOFTWARE_WATCHES_H

#include "model/estimate/timeline.h"
#include "sampling/watchpoint.h"

enum { MT_MOST_WATCHES = 4 };

struct mt_watches {
    struct mt_watch_slot {
        struct mt_watchpoint point;
        struct mt_watch *watch; /* NULL while free */
        double used, began;     /* on the timeline's clock */
        double limit;           /* the time at which the watch is given up */
        double parts;
    } slots[MT_MOST_WATCHES];
    struct mt_timeline timeline;
    int refusal; /* why the last could not be armed: an errno value, or 0 */
    uint64_t armed, traps;
};

/* When a watch is offered, on the timeline's clock and in its units. */
struct mt_watch_timing {
    double now;
    double blind; /* how long after now a reuse is too soon to be timed */
    double tick;  /* the usual time between ticks */
};

/* Watches the line if a watchpoint is free and the evidence has room. */
void mt_watches_offer(struct mt_watches *watches, struct mt_evidence *evidence,
                      const struct mt_candidate *candidate, const struct mt_watch_timing *timing,
                      int tid, uint64_t random);

/* The slot whose watchpoint sent this signal, or NULL. */
struct mt_watch_slot *mt_watches_sender(struct mt_watches *watches, const siginfo_t *info);

/* Ends the watch with a reuse by the instruction at `place`; with 0, by one that does not count. */
void mt_watches_hit(struct mt_watches *watches, struct mt_watch_slot *slot, double now,
                    uint64_t place);

/* Ends it without one. */
void mt_watches_drop(struct mt_watch_slot *slot);

/* Brings every watch up to `now`, and gives up those that have reached their limit. */
void mt_watches_age(struct mt_watches *watches, double now);

void mt_watches_close(struct mt_watches *watches);

#endif
