/* Address ranges that do not overlap, each with a value. Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_RANGES_H
#define MT_RUNTIME_OBJECTS_RANGES_H

#include "base/lock.h"

struct mt_range {
    uintptr_t low, high;
    void *value; /* NULL for a gap */
};

struct mt_ranges {
    struct mt_range *items; /* by address */
    size_t capacity, count;
    /* Optional. Told of every range that enters (1) or leaves (-1), and so of both for a cut. */
    void (*account)(const struct mt_range *range, int sign);
    _Atomic unsigned edition; /* odd during a change */
};

/* Held for every change to data objects. Its holder cannot be interrupted, so a signal handler
 * never waits for its own thread. */
extern struct mt_lock mt_objects_lock;

/* The range or the gap around `address`. Call it without the lock. */
struct mt_range mt_ranges_find(const struct mt_ranges *ranges, uintptr_t address);

/* Gives the addresses from low up to high the range's value, in place of what they had. If there is
 * no room they are left without one, and it returns false. Call it with the lock. */
bool mt_ranges_set(struct mt_ranges *ranges, struct mt_range range);

#endif
