#include "runtime/objects/choice.h"

#include "base/random.h"

enum {
    /* A stratum is at least as long as the largest small block. It grows with what the thread has
     * allocated, up to a length at which a loop of malloc and free hardly notices the draws. */
    SHORTEST_STRATUM = 4096,
    STRATA_PER_TOTAL = 1024,
    CHURNING_STRATUM = 128 << 10,
    /* It also grows with the heap. The estimate of the heap then has a standard error of at most
     * 1/sqrt(4096), 1.6%, and the followed blocks grow only with the logarithm of its size. */
    STRATA_PER_HEAP = 4096,

    /* The peak is the highest of many estimates, so their noise makes it too high. An object that
     * holds 1/32 of the heap, in several blocks, is therefore sampled with care, whatever the
     * allowance says: no block stands for more than 1/4096 of the heap, or 16 KiB if that is more.
     * The strata stay that short until 64 have passed without meeting such an object. */
    HEAP_PER_WEIGHTY_OBJECT = 32,
    WEIGHTY_BLOCKS = 8,
    CAREFUL_BYTES = 16 << 10,
    CAREFUL_STRATA = 64,

    /* Beyond this many live blocks of an object, each doubling halves the chance. The larger the
     * blocks, the more are all followed: one for each 4 bytes of their size, so 262,144 of 1 MiB.
     */
    CROWD_BLOCKS = 1024,
    BYTES_PER_CROWD_BLOCK = 4,

    /* A source that keeps freeing its blocks could cost without limit. It is thinned out while the
     * thread has spent over 1/250 of its time on following blocks, beyond a first 4 ms. */
    TIME_PER_COST = 250,
    FREE_COST_NS = 4000000,
    CHURNING_FREES = 16,
    PERIOD_NS = 8000000,   /* two steps of the kernel's coarse clock at its usual 250 Hz */
    CHOSEN_PER_PERIOD = 4, /* a source with fewer is not what spent the time */
    DEEP_DEBT_PERIOD_NS = 16 * PERIOD_NS,
    LARGEST_SHIFT = 20, /* which keeps a weight within 64 bits */
};

uint64_t mt_byte_sampler_draw(struct mt_byte_sampler *sampler, uint64_t heap_bytes)
{
    uint64_t bytes = 0;
    while (sampler->countdown <= 0) {
        bytes += sampler->stratum;
        sampler->passed_bytes += sampler->stratum;
        uint64_t longest = sampler->careful_strata ? CAREFUL_BYTES : CHURNING_STRATUM;
        uint64_t length = MT_MIN(sampler->passed_bytes / STRATA_PER_TOTAL, longest);
        sampler->careful_strata -= sampler->careful_strata > 0;
        length = MT_MAX(MT_MAX(length, SHORTEST_STRATUM + 0UL), heap_bytes / STRATA_PER_HEAP);
        uint64_t point =
            1 + (uint64_t)((unsigned __int128)mt_random(&sampler->random) * length >> 64);
        sampler->countdown += (int64_t)(sampler->after_point + point);
        sampler->stratum = length;
        sampler->after_point = length - point;
    }
    return bytes;
}

/* How many times the thread has overspent its first, free allowance. */
static uint64_t debt(const struct mt_heap_allowance *allowance, uint64_t now_ns)
{
    return (MT_MAX(allowance->paid_until_ns, now_ns) - now_ns) /
           ((uint64_t)FREE_COST_NS * TIME_PER_COST);
}

void mt_source_relax(struct mt_block_source *source, const struct mt_heap_allowance *allowance,
                     uint64_t now_ns)
{
    /* Deep in debt, there may be hundreds of sources that each need thinning out. */
    uint64_t period_ns = debt(allowance, now_ns) < 2 ? PERIOD_NS : DEEP_DEBT_PERIOD_NS;
    if (now_ns < source->period_ns + period_ns)
        return;
    uint64_t periods = (now_ns - source->period_ns) / period_ns;
    source->haste_shift -= (uint8_t)MT_MIN(periods, source->haste_shift);
    source->period_ns = now_ns;
    source->chosen_in_period = 0;
}

/* Each group of 2^shift consecutive blocks has one chosen at random. */
bool mt_source_chooses(struct mt_block_source *source, uint64_t salt)
{
    unsigned shift = source->crowd_shift + source->haste_shift;
    uint64_t offer = source->offers++, mask = (UINT64_C(1) << shift) - 1;
    return ((mt_hash((offer | mask) + salt + ((uint64_t)shift << 56)) ^ offer) & mask) == 0;
}

static bool is_weighty(const struct mt_followed *followed)
{
    return followed->object_bytes / WEIGHTY_BLOCKS >= followed->drawn_bytes &&
           followed->object_bytes >= followed->heap_bytes / HEAP_PER_WEIGHTY_OBJECT;
}

/* The highest shift at which such a block stands for few enough bytes. */
static uint8_t careful_shift(const struct mt_followed *followed)
{
    uint64_t most = MT_MAX(followed->heap_bytes / STRATA_PER_HEAP, CAREFUL_BYTES + 0UL);
    return (uint8_t)MT_MIN(mt_bit_length(most / followed->drawn_bytes / 2), LARGEST_SHIFT + 0U);
}

void mt_source_adapt(struct mt_block_source *source, struct mt_byte_sampler *sampler,
                     struct mt_heap_allowance *allowance, const struct mt_followed *followed)
{
    uint64_t now_ns = followed->now_ns;
    bool by_bytes = followed->drawn_bytes != followed->size;
    uint64_t crowd = MT_MAX(followed->size / BYTES_PER_CROWD_BLOCK, CROWD_BLOCKS + 0UL);
    unsigned crowd_shift =
        by_bytes ? 0 : mt_bit_length(followed->object_bytes / followed->size / crowd);
    source->crowd_shift = (uint8_t)MT_MIN(crowd_shift, LARGEST_SHIFT + 0U);

    if (followed->frees < CHURNING_FREES)
        return;
    if (is_weighty(followed)) {
        source->crowd_shift = MT_MIN(source->crowd_shift, careful_shift(followed));
        source->haste_shift = 0;
        sampler->careful_strata = by_bytes ? CAREFUL_STRATA : sampler->careful_strata;
        return;
    }
    allowance->paid_until_ns =
        MT_MAX(allowance->paid_until_ns, now_ns) + followed->cost_ns * TIME_PER_COST;
    mt_source_relax(source, allowance, now_ns);
    bool is_frequent = ++source->chosen_in_period >= CHOSEN_PER_PERIOD;
    if (debt(allowance, now_ns) >= (is_frequent ? 1 : 2) && source->haste_shift < LARGEST_SHIFT)
        source->haste_shift++;
}
