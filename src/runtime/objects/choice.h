/* Which of a thread's blocks are followed. Each choice is random with a known chance, so a chosen
 * block can stand for those that were not, and sums over the chosen ones are unbiased. Pure.
 * docs/internals/heap.md explains the three steps. */
#ifndef MT_RUNTIME_OBJECTS_CHOICE_H
#define MT_RUNTIME_OBJECTS_CHOICE_H

#include "base/compiler.h"

/* The first step, for small blocks. The bytes that the thread allocates are divided into strata,
 * and a block is chosen if it holds the one random point of a stratum. That varies far less than
 * independent draws would, and cannot fall in step with a loop. Zero it and set `random` to start.
 */
struct mt_byte_sampler {
    int64_t countdown;     /* bytes to the next point; the interposers subtract each block's size */
    uint64_t stratum;      /* the length of that point's stratum */
    uint64_t after_point;  /* the part of it that follows the point */
    uint64_t passed_bytes; /* the length of all earlier strata */
    uint64_t random;
    unsigned careful_strata; /* how many of the next strata are kept short; see mt_source_adapt */
};

/* To be called when a block has brought the countdown to 0 or below. Returns the bytes that the
 * block stands for, which is 0 if it is not chosen after all. */
uint64_t mt_byte_sampler_draw(struct mt_byte_sampler *sampler, uint64_t heap_bytes);

/* The second and third steps thin out the blocks of one source: one return address, depth of the
 * stack and power of two of size. Zero it to start. */
struct mt_block_source {
    uint64_t offers;
    uint64_t period_ns; /* when the present period began */
    uint32_t chosen_in_period;
    uint8_t crowd_shift; /* one in 2^this is chosen, because many of its blocks are alive */
    uint8_t haste_shift; /* and of those one in 2^this, because it allocates and frees so fast */
};

/* The time that following blocks may add to a thread. Zero it to start. */
struct mt_heap_allowance {
    uint64_t paid_until_ns;
};

/* Lowers the source's haste_shift for the time that has passed. Only needed if that is not 0. */
void mt_source_relax(struct mt_block_source *source, const struct mt_heap_allowance *allowance,
                     uint64_t now_ns);

/* Whether the source's next block is chosen. */
bool mt_source_chooses(struct mt_block_source *source, uint64_t salt);

/* What is known of the object of a block that has just been followed. */
struct mt_followed {
    size_t size;
    uint64_t drawn_bytes; /* that the first step made it stand for; `size` if it is large */
    uint64_t object_bytes, heap_bytes; /* that are alive */
    uint64_t frees;                    /* of its followed blocks */
    uint64_t now_ns, cost_ns;
};

/* Charges the block's cost, and sets the chances of the source's and the sampler's next blocks. */
void mt_source_adapt(struct mt_block_source *source, struct mt_byte_sampler *sampler,
                     struct mt_heap_allowance *allowance, const struct mt_followed *followed);

#endif
