/* A rank's timeline: a fixed number of slices, which merge in pairs whenever the run outgrows them.
 * Their edges are multiples of their length, so the slices of different ranks line up. Times are in
 * nanoseconds after the job's epoch. */
#ifndef MT_MODEL_TIME_SLICES_H
#define MT_MODEL_TIME_SLICES_H

#include "model/time/divide.h"

/* The shortest length, about 8 ms, gives a run of one second over a hundred slices. */
enum { MT_MOST_SLICES = 256, MT_SHORTEST_SLICE_NS = 1 << 23 };

struct mt_slices {
    uint64_t length_ns;
    uint64_t first, count; /* items[0] is slice number `first` since the epoch */
    struct mt_slice {
        struct mt_time_spent spent;
        double rss_bytes; /* the most that was seen; 0 if it is not known */
    } items[MT_MOST_SLICES];
};

/* Empties the timeline, and makes it begin at `ns`. */
void mt_slices_start(struct mt_slices *slices, uint64_t ns);

/* The slice that holds `ns`, or the first if that is earlier. Other slices may move. */
struct mt_slice *mt_slice_at(struct mt_slices *slices, uint64_t ns);

/* Spreads `spent` evenly over the time from `from_ns` to `to_ns`. */
void mt_slices_add(struct mt_slices *slices, uint64_t from_ns, uint64_t to_ns,
                   const struct mt_time_spent *spent, double rss_bytes);

#endif
