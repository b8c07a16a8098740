/* A thread's recent past, on a clock that counts its accesses. It says what the thread was doing
 * while a line was watched, from which the line's distance follows. Signal-safe. */
#ifndef MT_MODEL_ESTIMATE_TIMELINE_H
#define MT_MODEL_ESTIMATE_TIMELINE_H

#include "model/estimate/stage.h"

enum { MT_TIMELINE_SPANS = 1024 };

struct mt_timeline {
    uint64_t count;
    double end; /* of the latest window */
    struct mt_timeline_span {
        double start; /* it lasts until the next one's */
        struct mt_unresolved unresolved;
    } spans[MT_TIMELINE_SPANS];
};

/* Adds a window. Between windows the thread is taken to behave as in the nearer one. */
void mt_timeline_add(struct mt_timeline *timeline, double start, double end,
                     const struct mt_unresolved *unresolved);

/* Fills in the samples of a line that was used at `used`, and watched from `from` up to `to`. */
void mt_timeline_sample(const struct mt_timeline *timeline, double used, double from, double to,
                        struct mt_watch *watch);

#endif
