/* Links a whole group at once. A vector has one byte for each access, so that a single permutation
 * of this group's vector and the last one's follows all 64 links. */
#include "arch/x86_64/model/chains_avx512.h"

#if defined(__x86_64__)
#include <immintrin.h>

#define VECTOR_INLINE MT_FOR_AVX512 static MT_ALWAYS_INLINE

enum {
    GROUP = MT_CHAIN_GROUP,
    ADDRESS_BYTES = MT_ADDRESS_BITS / 8,
    NO_LINK = GROUP,
    LOWEST_LINE_BITS = 0x100 - (1 << MT_LINE_BITS), /* those of plane 0 that belong to the line */
};

typedef uint8_t bytes __attribute__((vector_size(GROUP)));

struct group {
    bytes planes[sizeof(mt_entry)]; /* plane k holds byte k of each entry */
    bytes guess; /* the link to the latest access with the same hash, or NO_LINK */
};

#define EIGHT(n) (n), (n) + 1, (n) + 2, (n) + 3, (n) + 4, (n) + 5, (n) + 6, (n) + 7
static const bytes LANES = {EIGHT(0),  EIGHT(8),  EIGHT(16), EIGHT(24),
                            EIGHT(32), EIGHT(40), EIGHT(48), EIGHT(56)};

/* The bytes at these places in `low` followed by `high`. */
VECTOR_INLINE bytes pick(bytes low, bytes high, bytes places)
{
    return (bytes)_mm512_permutex2var_epi8((__m512i)low, (__m512i)places, (__m512i)high);
}

VECTOR_INLINE uint64_t at_most(bytes values, bytes limits)
{
    return _mm512_cmple_epu8_mask((__m512i)values, (__m512i)limits);
}

VECTOR_INLINE bytes choose(uint64_t mask, bytes if_set, bytes otherwise)
{
    return (bytes)_mm512_mask_mov_epi8((__m512i)otherwise, mask, (__m512i)if_set);
}

/* Parting the even bytes from the odd ones three times transposes the entries. */
VECTOR_INLINE void load_planes(bytes planes[8], const mt_entry *entries, uint64_t members)
{
    bytes parted[8];
    for (size_t i = 0; i < 8; i++)
        planes[i] = (bytes)_mm512_maskz_loadu_epi64((__mmask8)(members >> 8 * i), &entries[8 * i]);
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < 8; i++)
            parted[i] =
                pick(planes[i % 4 * 2], planes[i % 4 * 2 + 1], LANES * 2 + (uint8_t)(i / 4));
        for (size_t i = 0; i < 8; i++)
            planes[i] = parted[i];
    }
}

VECTOR_INLINE bytes hash_of(const bytes *planes)
{
    return ((planes[0] & LOWEST_LINE_BITS) ^ planes[1]) + planes[2] * 5 + planes[3];
}

/* `hashes` has the last group's and this one's. */
VECTOR_INLINE bytes guess_links(const bytes hashes[2])
{
    bytes guess = (bytes){0} + NO_LINK;
#pragma GCC unroll 63
    for (int back = GROUP - 1; back > 0; back--) {
        __m512i earlier = _mm512_loadu_si512((const uint8_t *)hashes + GROUP - back);
        guess = choose(_mm512_cmpeq_epi8_mask((__m512i)hashes[1], earlier),
                       (bytes){0} + (uint8_t)back, guess);
    }
    return guess;
}

/* Goes back from guess to guess, until each link is to its own line or is longer than `longest`. */
VECTOR_INLINE bytes settle_links(const struct group *last, const struct group *group, bytes longest,
                                 bytes *moved)
{
    for (bytes back = group->guess;;) {
        bytes places = GROUP + LANES - back;
        *moved = pick(last->planes[0], group->planes[0], places) ^ group->planes[0];
        bytes change = *moved & LOWEST_LINE_BITS;
        for (size_t k = 1; k < ADDRESS_BYTES; k++)
            change |= pick(last->planes[k], group->planes[k], places) ^ group->planes[k];
        uint64_t near = at_most(back, longest);
        uint64_t wrong = _mm512_mask_test_epi8_mask(near, (__m512i)change, (__m512i)change);
        if (!wrong)
            return choose(near, back, (bytes){0});
        back = choose(wrong, back + pick(last->guess, group->guess, places), back);
    }
}

/* A bit for each of these places that is under 64. */
VECTOR_INLINE uint64_t bits_at(bytes places)
{
    __m512i bits = _mm512_setzero_si512();
    for (unsigned shift = 0; shift < 64; shift += 8) {
        __m512i eight = _mm512_srli_epi64((__m512i)places, shift) & _mm512_set1_epi64(0xff);
        bits |= _mm512_sllv_epi64(_mm512_set1_epi64(1), eight);
    }
    return (uint64_t)_mm512_reduce_or_epi64(bits);
}

MT_FOR_AVX512 void mt_chains_link_avx512(struct mt_chains *chains, const mt_entry *entries,
                                         size_t count)
{
    struct group last = {0}, group;
    bytes hashes[2] = {0}, longest = LANES;
    for (size_t i = 0; i < mt_chain_groups(count); i++) {
        uint64_t members = mt_chain_members(count, i);
        load_planes(group.planes, &entries[i * GROUP], members);
        hashes[0] = hashes[1];
        hashes[1] = hash_of(group.planes);
        group.guess = choose(members, guess_links(hashes), (bytes){0} + NO_LINK);
        bytes moved, back = settle_links(&last, &group, longest, &moved);
        _mm512_store_si512(&chains->back[i * GROUP], (__m512i)back);
        _mm512_store_si512(&chains->moved[i * GROUP], (__m512i)moved);

        uint64_t linked = ~at_most(back, (bytes){0});
        bytes places = choose(linked, LANES - back, (bytes){0} + 2 * GROUP);
        chains->starts[i] = members & ~linked;
        chains->ends[i] = members & ~bits_at(places);
        if (i)
            chains->ends[i - 1] &= ~bits_at(places + GROUP);
        last = group;
        longest = (bytes){0} + (GROUP - 1);
    }
}
#endif
