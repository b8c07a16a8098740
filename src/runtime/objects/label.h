/* An address's object together with its named array, for samples that are kept one by one.
 * Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_LABEL_H
#define MT_RUNTIME_OBJECTS_LABEL_H

#include "runtime/objects/arrays.h"
#include "runtime/objects/objects.h"

struct mt_label {
    const struct mt_array *array; /* or NULL */
    uint64_t object;
};

/* Sets `span`, unless it is NULL, to addresses that have the same label. */
struct mt_label mt_label_find(uintptr_t address, struct mt_object_span *span);

#endif
