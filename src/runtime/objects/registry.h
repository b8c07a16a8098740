/* What is known of each data object. Signal-safe.
 *
 * An object gets a number, and a row in the profile, only once an access to it has been sampled, so
 * the many that nothing hot touches cost neither numbers nor file space. */
#ifndef MT_RUNTIME_OBJECTS_REGISTRY_H
#define MT_RUNTIME_OBJECTS_REGISTRY_H

#include "runtime/session/loadmap.h"

struct mt_object {
    uint64_t identity; /* a hash of the next three */
    enum mt_object_kind kind;
    const char *name;                  /* lives for ever; NULL for the heap */
    mt_place places[MT_OBJECT_FRAMES]; /* as in profile/tables/objects.h */
    uint64_t allocations, bytes, most_bytes;
    _Atomic uint32_t number;
};

/* The lasting record with the kind, name and places of `wanted`, or NULL if there are too many.
 * Call it with mt_objects_lock. */
struct mt_object *mt_object_intern(const struct mt_object *wanted);

/* The object now holds `change` bytes more. Call it with mt_objects_lock. */
void mt_object_resize(struct mt_object *object, int64_t change);

/* Its number; 0 for NULL, or if numbers have run out. Call it without the lock. */
uint32_t mt_object_number(struct mt_object *object);

#endif
