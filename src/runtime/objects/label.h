/* The object and the named array that an address belongs to. Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_LABEL_H
#define MT_RUNTIME_OBJECTS_LABEL_H

#include "runtime/objects/arrays.h"

struct mt_label {
    const struct mt_array *array; /* or NULL */
    uint64_t object;              /* its number, or 0 */
};

/* Every address from low up to high belongs to `object`, which may be 0. That holds until
 * mt_objects_generation changes. */
struct mt_object_span {
    uintptr_t low, high;
    uint32_t object;
    uint64_t bytes; /* the most that all the object's blocks have held at a time */
};

/* Sets `span`, unless it is NULL, to addresses that have the same label. */
struct mt_label mt_label_find(uintptr_t address, struct mt_object_span *span);

#endif
