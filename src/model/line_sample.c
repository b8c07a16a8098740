#include "model/line_sample.h"

#include "arch/x86_64/model/line_sample_avx2.h"
#include "base/random.h"

struct mt_line_sample mt_line_sample_make(uint64_t seed, unsigned unit_bits)
{
    /* The fractions of quadratic irrationals with small continued fractions, made odd: the golden
     * ratio, and the square roots of 2, 3 and 7. */
    static const uint32_t factors[] = {0x9e3779b9, 0x6a09e667, 0xbb67ae85, 0xa54ff53b};
    uint64_t bits = mt_hash(seed);
    return (struct mt_line_sample){factors[bits % MT_LENGTH(factors)], (uint32_t)(bits >> 32),
                                   unit_bits, 0};
}

size_t mt_line_sample_pick(const struct mt_line_sample *sample, const mt_entry *entries,
                           size_t count, uint16_t *picked)
{
    size_t kept = 0, at = 0;
    if (MT_HAS_AVX2)
        kept = mt_line_sample_avx2(sample->factor, sample->offset, sample->unit_bits, sample->shift,
                                   entries, count, picked, &at);
    for (; at < count; at++)
        if (mt_line_sample_keeps(sample, entries[at]))
            picked[kept++] = (uint16_t)at;
    return kept;
}
