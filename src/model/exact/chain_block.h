/* A block of accesses in which each is linked to the last use of its cache line, if that is under
 * 64 accesses ago. Most of any program's reuses are that near. The links form chains, each on one
 * cache line. */
#ifndef MT_MODEL_EXACT_CHAIN_BLOCK_H
#define MT_MODEL_EXACT_CHAIN_BLOCK_H

#include "model/entry.h"

enum {
    MT_CHAIN_GROUP = 64,   /* accesses that are handled together; every link is shorter */
    MT_CHAIN_BLOCK = 5120, /* the most accesses at once */
    MT_CHAIN_HASH_BITS = 12,
};

/* In the last group, what follows the last access has no link and no bit. */
struct mt_chains {
    _Alignas(64) uint8_t back[MT_CHAIN_BLOCK]; /* the length of the link, or 0 at a chain's start */
    uint8_t moved[MT_CHAIN_BLOCK];             /* nonzero if the link is to another address */
    /* For each group, a bit for the accesses that start a chain, and for those that end one. */
    uint64_t starts[MT_CHAIN_BLOCK / MT_CHAIN_GROUP], ends[MT_CHAIN_BLOCK / MT_CHAIN_GROUP];

    /* Scratch. */
    uint16_t latest[1 << MT_CHAIN_HASH_BITS];
    uint16_t guesses[MT_CHAIN_BLOCK];
    uint8_t ahead[MT_CHAIN_BLOCK];
};

static inline size_t mt_chain_groups(size_t count)
{
    return (count + MT_CHAIN_GROUP - 1) / MT_CHAIN_GROUP;
}

/* A bit for each access of a block of `count` that is in the group. */
static inline uint64_t mt_chain_members(size_t count, size_t group)
{
    size_t left = count - group * MT_CHAIN_GROUP;
    return left < MT_CHAIN_GROUP ? (UINT64_C(1) << left) - 1 : UINT64_MAX;
}

/* Removes the lowest of a group's bits, and returns its access. */
static MT_ALWAYS_INLINE size_t mt_chain_pop(uint64_t *bits, size_t group)
{
    size_t at = group * MT_CHAIN_GROUP + (size_t)__builtin_ctzll(*bits);
    *bits &= *bits - 1;
    return at;
}

#endif
