/* Arrays that the application has named, which take precedence over other objects. Signal-safe. */
#ifndef MT_RUNTIME_OBJECTS_ARRAYS_H
#define MT_RUNTIME_OBJECTS_ARRAYS_H

#include "profile/shape.h"
#include "runtime/objects/ranges.h"
#include "runtime/objects/registry.h"

enum { MT_MOST_ARRAYS = 4096 };

/* A record never changes or goes away, even when its array does. */
struct mt_array {
    struct mt_shape shape;
    char name[128];
    struct mt_object *object;
};

/* Names the memory that `shape` describes. False if there are too many arrays. */
bool mt_array_add(const char *name, const struct mt_shape *shape);

/* Forgets every array of this name. */
void mt_array_remove(const char *name);

/* The array or the gap around `address`. An array's value is its mt_array. */
struct mt_range mt_array_find(uintptr_t address);

/* mt_ranges_cut for the arrays. Call it with mt_objects_lock. */
void mt_arrays_cut(uintptr_t low, uintptr_t high, uint64_t newest);

#endif
