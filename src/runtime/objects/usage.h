/* How much the heap holds, and what it held at its peak. Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_USAGE_H
#define MT_RUNTIME_OBJECTS_USAGE_H

#include "runtime/objects/ranges.h"

/* A block, whose value is its mt_object, has come (1) or gone (-1). It takes a constant time, even
 * at a new peak. Call it with mt_objects_lock. */
void mt_usage_change(const struct mt_range *block, int sign);

/* The bytes that the heap holds now. */
uint64_t mt_usage_bytes(void);

#endif
