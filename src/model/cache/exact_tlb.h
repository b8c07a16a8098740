/* A fully associative LRU TLB for the exact mode. Signal-safe. */
#ifndef MT_MODEL_CACHE_EXACT_TLB_H
#define MT_MODEL_CACHE_EXACT_TLB_H

#include "model/origins.h"
#include "model/stack.h"

enum { MT_RECENT_PAGE_BITS = 5 };

struct mt_exact_tlb {
    uint32_t entries;
    struct mt_stack pages; /* in the order of their last use */
    /* By a hash: the latest page with that hash. Using one of these again is a hit, and does not
     * move it in the stack. So a page's distance can be too high by the few dozen pages that it
     * takes to displace it from here. */
    uint64_t recent[1 << MT_RECENT_PAGE_BITS];
};

/* Empties it; set `entries` first. False without memory. */
bool mt_exact_tlb_clear(struct mt_exact_tlb *tlb);

/* The slow part of mt_exact_tlb_misses. */
bool mt_exact_tlb_look_up(struct mt_exact_tlb *tlb, struct mt_origins *origins, mt_entry entry);

static MT_ALWAYS_INLINE bool mt_exact_tlb_misses(struct mt_exact_tlb *tlb,
                                                 struct mt_origins *origins, mt_entry entry)
{
    uint64_t page = mt_entry_address(entry) >> MT_PAGE_BITS;
    uint64_t *recent = &tlb->recent[page * MT_GOLDEN_RATIO_64 >> (64 - MT_RECENT_PAGE_BITS)];
    if (MT_LIKELY(*recent == page))
        return false;
    *recent = page;
    return mt_exact_tlb_look_up(tlb, origins, entry);
}

#endif
