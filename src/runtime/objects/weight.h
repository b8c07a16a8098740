/* How many blocks a followed block stands for, as a fixed-point number. Nothing that malloc or free
 * calls may use floating point: the application may have made its exceptions trap, or be about to
 * test their flags. */
#ifndef MT_RUNTIME_OBJECTS_WEIGHT_H
#define MT_RUNTIME_OBJECTS_WEIGHT_H

#include "base/compiler.h"

typedef uint64_t mt_weight;

enum { MT_WEIGHT_ONE = 1 << 16 };

/* `amount` times the weight, rounded. */
static inline uint64_t mt_weighted(uint64_t amount, mt_weight weight)
{
    return (uint64_t)(((unsigned __int128)amount * weight + MT_WEIGHT_ONE / 2) / MT_WEIGHT_ONE);
}

#endif
