/* Address ranges that do not overlap, each with a value. Finding, adding or removing one takes time
 * in proportion to the logarithm of their number. Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_RANGES_H
#define MT_RUNTIME_OBJECTS_RANGES_H

#include "base/lock.h"
#include "runtime/objects/weight.h"

struct mt_range {
    uintptr_t low, high;
    void *value;     /* NULL for a gap */
    uint64_t serial; /* set by mt_ranges_set; higher in a range that was set later */
    /* For a range that is one of a sample: how many like it it stands for, and how many of those
     * count as alive. The table only stores them. */
    mt_weight weight, counted;
};

/* Set `capacity` and the optional members, and zero the rest. */
struct mt_ranges {
    uint32_t capacity;
    bool is_private; /* its changes leave mt_objects_generation alone */
    /* Told of every range that enters (1) or leaves (-1), and so of both for a cut. */
    void (*account)(const struct mt_range *range, int sign);

    struct mt_range_node *nodes;
    uint32_t root, count, used, spare;
    _Atomic unsigned edition; /* odd during a change */
};

/* Held for every change to data objects. Its holder cannot be interrupted, so a signal handler
 * never waits for its own thread. */
extern struct mt_lock mt_objects_lock;

/* Changes whenever a range or a gap that was given out earlier may have become wrong. */
extern _Atomic unsigned mt_objects_generation;

/* The highest serial so far, in any table. */
extern _Atomic uint64_t mt_ranges_serial;

/* The range or the gap around `address`. Call it without the lock. */
struct mt_range mt_ranges_find(struct mt_ranges *ranges, uintptr_t address);

/* All that follows needs the lock. */

/* The first range that ends after `address`; one without a value if there is none. */
struct mt_range mt_ranges_next(struct mt_ranges *ranges, uintptr_t address);

/* Gives the addresses from low up to high the range's value, in place of what they had. If there is
 * no room they are left without one, and it returns false. */
bool mt_ranges_set(struct mt_ranges *ranges, struct mt_range range);

/* Stores a new `counted` for a range that mt_ranges_next has just given. Its serial stays. */
void mt_ranges_recount(struct mt_ranges *ranges, const struct mt_range *range);

/* Takes the addresses from low up to high out of the ranges whose serial is `newest` or lower. */
void mt_ranges_cut(struct mt_ranges *ranges, uintptr_t low, uintptr_t high, uint64_t newest);

#endif
