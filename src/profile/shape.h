/* Where a named array lies, and how its elements are indexed. Signal-safe. */
#ifndef MT_PROFILE_SHAPE_H
#define MT_PROFILE_SHAPE_H

#include "base/compiler.h"

enum { MT_INDICES = 3 };

struct mt_shape {
    uint64_t base, element_size, dimensions;
    /* The first varies fastest. Those that the array lacks are 1, and the last stands for all that
     * follow it. None is 0. */
    uint64_t extents[MT_INDICES];
};

static inline uint64_t mt_shape_bytes(const struct mt_shape *shape)
{
    return shape->element_size * shape->extents[0] * shape->extents[1] * shape->extents[2];
}

/* The indices of the element at `address`. */
static inline void mt_shape_index(const struct mt_shape *shape, uint64_t address,
                                  size_t indices[static MT_INDICES])
{
    uint64_t rest = (address - shape->base) / shape->element_size;
    for (size_t i = 0; i < MT_INDICES; i++) {
        indices[i] = rest % shape->extents[i];
        rest /= shape->extents[i];
    }
}

#endif
