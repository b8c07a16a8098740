/* A value that survives the merge only from the rank with the highest score, such as what a line
 * held at the highest heap peak of any rank. Keeping every rank's value would make the data file
 * grow with ranks times lines.
 *
 * The value is spread over the low bits of a few HIGHEST columns, whose high bits are a tag that
 * orders the ranks. So the merge keeps all the words of the rank with the highest tag. */
#ifndef MT_PROFILE_TOP_RANK_H
#define MT_PROFILE_TOP_RANK_H

#include "base/compiler.h"

enum { MT_TOP_RANK_WORDS = 3, MT_TOP_RANK_VALUE_BITS = 16 /* in each word */ };

/* A tag of 48 bits: the score as a floating-point number with 18 significant bits, and then the
 * rank. Among scores that are equal to that precision, the lowest rank wins. */
static inline uint64_t mt_top_rank_tag(uint64_t score, uint64_t rank)
{
    enum { SIGNIFICANT_BITS = 18, RANK_BITS = 24 };
    unsigned exponent = MT_MAX(mt_bit_length(score), SIGNIFICANT_BITS + 0U) - SIGNIFICANT_BITS;
    uint64_t rounded = (uint64_t)exponent << SIGNIFICANT_BITS | score >> exponent;
    return rounded << RANK_BITS | (~rank & ((1U << RANK_BITS) - 1));
}

/* `value` is below 2^48. */
static inline void mt_top_rank_put(uint64_t words[MT_TOP_RANK_WORDS], uint64_t tag, uint64_t value)
{
    for (size_t i = 0; i < MT_TOP_RANK_WORDS; i++)
        words[i] = tag << MT_TOP_RANK_VALUE_BITS | (uint16_t)(value >> i * MT_TOP_RANK_VALUE_BITS);
}

/* The value of the rank with this tag, which must be the highest tag of all. It is 0 if that rank
 * had no such row. */
static inline uint64_t mt_top_rank_get(const uint64_t words[MT_TOP_RANK_WORDS], uint64_t tag)
{
    uint64_t value = 0;
    for (size_t i = 0; i < MT_TOP_RANK_WORDS; i++)
        if (words[i] >> MT_TOP_RANK_VALUE_BITS == tag)
            value |= (uint64_t)(uint16_t)words[i] << i * MT_TOP_RANK_VALUE_BITS;
    return value;
}

#endif
