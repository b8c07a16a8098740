/* Hashing and seeded random numbers. Signal-safe. */
#ifndef MT_BASE_RANDOM_H
#define MT_BASE_RANDOM_H

#include "base/compiler.h"

#define MT_GOLDEN_RATIO_64 UINT64_C(0x9e3779b97f4a7c15)

/* The finaliser of SplitMix64: every bit of the result depends on every bit of `value`. */
static inline uint64_t mt_hash(uint64_t value)
{
    value = (value ^ value >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    value = (value ^ value >> 27) * UINT64_C(0x94d049bb133111eb);
    return value ^ value >> 31;
}

/* Not for cryptography. The data file's checksum is this, so it must never change. */
static inline uint64_t mt_hash_bytes(const void *bytes, size_t size)
{
    uint64_t hash = size;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)bytes)[i]) * UINT64_C(0x100000001b3);
    return mt_hash(hash);
}

static inline uint64_t mt_random(uint64_t *state)
{
    return mt_hash(*state += MT_GOLDEN_RATIO_64);
}

/* Uniform in [0, 1). */
static inline double mt_random_unit(uint64_t *state)
{
    return (double)(mt_random(state) >> 11) * 0x1p-53;
}

#endif
