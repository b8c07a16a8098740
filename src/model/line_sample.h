/* A sample of cache lines, chosen by a hash of their address as in SHARDS, so that either every
 * access to a line is kept or none is. A higher `shift` keeps a subset of what a lower one keeps.
 * The hash is multiplicative, which spreads runs and strides more evenly than chance would. */
#ifndef MT_MODEL_LINE_SAMPLE_H
#define MT_MODEL_LINE_SAMPLE_H

#include "model/entry.h"

enum { MT_PICKED_AT_ONCE = 4096, MT_FINEST_SHIFT = 24 };

struct mt_line_sample {
    uint32_t factor, offset;
    unsigned unit_bits; /* MT_LINE_BITS, or more to sample pages in place of cache lines */
    unsigned shift;     /* it keeps one line in 2^shift */
};

struct mt_line_sample mt_line_sample_make(uint64_t seed, unsigned unit_bits);

static inline bool mt_line_sample_keeps(const struct mt_line_sample *sample, mt_entry entry)
{
    return (uint32_t)(entry >> sample->unit_bits) * sample->factor + sample->offset <= UINT32_MAX >>
           sample->shift;
}

/* Writes the indices of the entries that it keeps, of at most MT_PICKED_AT_ONCE, and counts them.
 */
size_t mt_line_sample_pick(const struct mt_line_sample *sample, const mt_entry *entries,
                           size_t count, uint16_t *picked);

#endif
