/* Which data object an address belongs to. Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_OBJECTS_H
#define MT_RUNTIME_OBJECTS_OBJECTS_H

#include "profile/profile.h"
#include "runtime/session/thread.h"

/* Objects are numbered within the process, below MT_MOST_OBJECTS; 0 is memory that is no object.
 * All blocks from one allocating call path are one object. */
enum { MT_MOST_OBJECTS = 4096 };

/* Every address from low up to high belongs to `object`, which may be 0. */
struct mt_object_span {
    uintptr_t low, high;
    uint32_t object;
    uint64_t bytes; /* the most that all the object's blocks have held at a time */
};

/* The span around an address that `thread` used. The sampler keeps the last span for each
 * instruction, so this runs for about one sampled access in a hundred. */
struct mt_object_span mt_object_find(struct mt_thread *thread, uintptr_t address);

/* Changes whenever a span given out earlier may have become wrong. */
extern _Atomic unsigned mt_objects_generation;

/* The object's key in `profile`, or the empty text for 0. */
mt_text mt_object_export(struct mt_profile *profile, uint32_t object);

#endif
