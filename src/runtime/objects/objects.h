/* Which data object an address belongs to: what the sources of samples need. Signal-safe.
 * registry.h has mt_object_export, and ranges.h has mt_objects_generation. */
#ifndef MT_RUNTIME_OBJECTS_OBJECTS_H
#define MT_RUNTIME_OBJECTS_OBJECTS_H

#include "runtime/objects/label.h"
#include "runtime/session/thread.h"

/* The span around an address that `thread` used. The sampler keeps the last span for each
 * instruction, so this runs for about one sampled access in a hundred. A block of which only a
 * sample is followed gives object 0 here; uses.c finds its object afterwards. */
struct mt_object_span mt_object_find(struct mt_thread *thread, uintptr_t address);

#endif
