#include "model/sieve.h"

#include "arch/variants.h"
#include "base/random.h"

struct mt_sieve mt_sieve_make(uint64_t seed)
{
    /* The fractions of quadratic irrationals with small continued fractions, made odd: the golden
     * ratio, and the square roots of 2, 3 and 7. */
    static const uint32_t factors[] = {0x9e3779b9, 0x6a09e667, 0xbb67ae85, 0xa54ff53b};
    uint64_t bits = mt_hash(seed);
    return (struct mt_sieve){factors[bits % MT_LENGTH(factors)], (uint32_t)(bits >> 32), 0};
}

#if defined(__x86_64__)
#include <immintrin.h>

/* Takes whole groups of 64, and advances `*at` past them. */
MT_FOR_AVX2 static size_t pick_with_avx2(const struct mt_sieve *sieve, const mt_entry *entries,
                                         size_t count, uint16_t *picked, size_t *at)
{
    __m256i factor = _mm256_set1_epi32((int)sieve->factor);
    __m256i offset = _mm256_set1_epi32((int)sieve->offset);
    __m256i high = _mm256_set1_epi32((int)~(UINT32_MAX >> sieve->shift));
    size_t kept = 0, first = 0;
    for (; first + 64 <= count; first += 64) {
        uint64_t found = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 64; i += 8) {
            const __m256i *eight = (const __m256i *)(entries + first + i);
            __m256 left = (__m256)_mm256_srli_epi64(_mm256_loadu_si256(eight), MT_LINE_BITS);
            __m256 right = (__m256)_mm256_srli_epi64(_mm256_loadu_si256(eight + 1), MT_LINE_BITS);
            __m256i lines =
                _mm256_permute4x64_epi64((__m256i)_mm256_shuffle_ps(left, right, 0x88), 0xd8);
            __m256i hashes = _mm256_add_epi32(_mm256_mullo_epi32(lines, factor), offset);
            __m256i keeps =
                _mm256_cmpeq_epi32(_mm256_and_si256(hashes, high), _mm256_setzero_si256());
            found |= (uint64_t)_mm256_movemask_ps((__m256)keeps) << i;
        }
        for (; found; found &= found - 1)
            picked[kept++] = (uint16_t)(first + (size_t)__builtin_ctzll(found));
    }
    *at = first;
    return kept;
}
#endif

size_t mt_sieve_pick(const struct mt_sieve *sieve, const mt_entry *entries, size_t count,
                     uint16_t *picked)
{
    size_t kept = 0, at = 0;
#if defined(__x86_64__)
    if (MT_HAS_AVX2)
        kept = pick_with_avx2(sieve, entries, count, picked, &at);
#endif
    for (; at < count; at++)
        if (mt_sieve_keeps(sieve, entries[at]))
            picked[kept++] = (uint16_t)at;
    return kept;
}
