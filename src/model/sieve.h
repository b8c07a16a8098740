/* A sample of cache lines by a hash of their address, as in SHARDS. A higher `shift` keeps a subset
 * of what a lower one keeps. The hash spreads runs and strides more evenly than chance would. */
#ifndef MT_MODEL_SIEVE_H
#define MT_MODEL_SIEVE_H

#include "model/entry.h"

enum { MT_SIEVE_BATCH = 4096, MT_FINEST_SHIFT = 24 };

struct mt_sieve {
    uint32_t factor, offset;
    unsigned shift; /* it keeps one line in 2^shift */
};

struct mt_sieve mt_sieve_make(uint64_t seed);

static inline bool mt_sieve_keeps(const struct mt_sieve *sieve, mt_entry entry)
{
    return (uint32_t)(entry >> MT_LINE_BITS) * sieve->factor + sieve->offset <= UINT32_MAX >>
           sieve->shift;
}

/* Writes the indices of the entries that it keeps, of at most MT_SIEVE_BATCH, and counts them. */
size_t mt_sieve_pick(const struct mt_sieve *sieve, const mt_entry *entries, size_t count,
                     uint16_t *picked);

#endif
