#include "model/exact/chains.h"

#include "arch/x86_64/model/chains_avx512.h"
#include "base/random.h"
#include "model/stack.h"

#include <endian.h>
#include <string.h>

enum { GROUP = MT_CHAIN_GROUP };

/* The true link, where the guess led to another line. */
static __attribute__((noinline)) size_t search_back(const mt_entry *entries, size_t at,
                                                    size_t guess)
{
    for (size_t back = guess + 1; back < GROUP && back <= at; back++)
        if (!((entries[at - back] ^ entries[at]) & MT_LINE_MASK))
            return back;
    return 0;
}

/* A bit for each of a group's bytes that is 0. */
static MT_ALWAYS_INLINE uint64_t zeros_of(const uint8_t *bytes)
{
    uint8_t is_zero[GROUP];
    uint64_t bits = 0;
    for (size_t i = 0; i < GROUP; i++)
        is_zero[i] = !bytes[i];
    for (size_t i = 0; i < GROUP; i += 8) {
        uint64_t eight;
        memcpy(&eight, &is_zero[i], sizeof eight);
        bits |= le64toh(eight) * UINT64_C(0x0102040810204080) >> 56 << i;
    }
    return bits;
}

/* Guesses each link: to the latest access whose line has the same hash. Only the look-ups are left
 * out of the loops that the compiler can vectorise. */
static MT_ALWAYS_INLINE void guess_links(struct mt_chains *restrict chains,
                                         const mt_entry *restrict entries, size_t count)
{
    uint16_t *guesses = chains->guesses;
    for (size_t i = 0; i < count; i++) {
        uint32_t line = (uint32_t)entries[i] >> MT_LINE_BITS;
        guesses[i] = line * (uint32_t)(MT_GOLDEN_RATIO_64 >> 32) >> (32 - MT_CHAIN_HASH_BITS);
    }
    /* Positions count from GROUP, so that 0 is out of reach. */
    memset(chains->latest, 0, sizeof chains->latest);
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        uint16_t *latest = &chains->latest[guesses[i]];
        guesses[i] = *latest;
        *latest = (uint16_t)(GROUP + i);
    }
    for (uint16_t i = 0; i < (uint16_t)count; i++) {
        uint16_t back = GROUP + i - guesses[i];
        chains->back[i] = back < GROUP ? (uint8_t)back : 0;
    }
}

/* Follows the links from access `i` on. Returns the first that leads to another line, or the end.
 */
static MT_ALWAYS_INLINE size_t follow_links(struct mt_chains *restrict chains,
                                            const mt_entry *restrict entries, size_t i,
                                            size_t count)
{
#pragma GCC unroll 8
    for (; i < count; i++) {
        size_t back = chains->back[i];
        mt_entry change = entries[i] ^ entries[i - back];
        if (MT_UNLIKELY(change & MT_LINE_MASK))
            break;
        chains->moved[i] = (uint8_t)change;
        chains->ahead[i - back] = (uint8_t)back;
    }
    return i;
}

static MT_ALWAYS_INLINE void link_block(struct mt_chains *restrict chains,
                                        const mt_entry *restrict entries, size_t count)
{
    guess_links(chains, entries, count);
    memset(chains->back + count, 0, -count % GROUP);
    memset(chains->ahead, 0, count);
    for (size_t i = 0; (i = follow_links(chains, entries, i, count)) < count;)
        chains->back[i] = (uint8_t)search_back(entries, i, chains->back[i]);
    for (size_t group = 0; group < mt_chain_groups(count); group++) {
        uint64_t members = mt_chain_members(count, group);
        chains->starts[group] = zeros_of(&chains->back[group * GROUP]) & members;
        chains->ends[group] = zeros_of(&chains->ahead[group * GROUP]) & members;
    }
}

MT_FOR_AVX2 static void link_with_avx2(struct mt_chains *chains, const mt_entry *entries,
                                       size_t count)
{
    link_block(chains, entries, count);
}

void mt_chains_link(struct mt_chains *chains, const mt_entry *entries, size_t count,
                    enum mt_cpu cpu)
{
    if (cpu == MT_CPU_AVX512)
        mt_chains_link_avx512(chains, entries, count);
    else if (cpu == MT_CPU_AVX2)
        link_with_avx2(chains, entries, count);
    else
        link_block(chains, entries, count);
}
