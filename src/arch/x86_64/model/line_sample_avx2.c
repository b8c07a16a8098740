#include "arch/x86_64/model/line_sample_avx2.h"

#if defined(__x86_64__)
#include <immintrin.h>

MT_FOR_AVX2 size_t mt_line_sample_avx2(uint32_t factor, uint32_t offset, unsigned unit_bits,
                                       unsigned shift, const mt_entry *entries, size_t count,
                                       uint16_t *picked, size_t *done)
{
    __m256i factors = _mm256_set1_epi32((int)factor);
    __m256i offsets = _mm256_set1_epi32((int)offset);
    __m256i high = _mm256_set1_epi32((int)~(UINT32_MAX >> shift));
    __m128i unit = _mm_cvtsi32_si128((int)unit_bits);
    size_t kept = 0, first = 0;
    for (; first + 64 <= count; first += 64) {
        uint64_t found = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < 64; i += 8) {
            const __m256i *eight = (const __m256i *)(entries + first + i);
            __m256 left = (__m256)_mm256_srl_epi64(_mm256_loadu_si256(eight), unit);
            __m256 right = (__m256)_mm256_srl_epi64(_mm256_loadu_si256(eight + 1), unit);
            __m256i lines =
                _mm256_permute4x64_epi64((__m256i)_mm256_shuffle_ps(left, right, 0x88), 0xd8);
            __m256i hashes = _mm256_add_epi32(_mm256_mullo_epi32(lines, factors), offsets);
            __m256i keeps =
                _mm256_cmpeq_epi32(_mm256_and_si256(hashes, high), _mm256_setzero_si256());
            found |= (uint64_t)_mm256_movemask_ps((__m256)keeps) << i;
        }
        for (; found; found &= found - 1)
            picked[kept++] = (uint16_t)(first + (size_t)__builtin_ctzll(found));
    }
    *done = first;
    return kept;
}
#endif
