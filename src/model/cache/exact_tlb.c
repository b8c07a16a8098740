#include "model/cache/exact_tlb.h"

#include <string.h>

bool mt_exact_tlb_clear(struct mt_exact_tlb *tlb)
{
    memset(tlb->recent, 0, sizeof tlb->recent);
    return mt_stack_clear(&tlb->pages);
}

bool mt_exact_tlb_look_up(struct mt_exact_tlb *tlb, struct mt_origins *origins, mt_entry entry)
{
    bool huge = mt_origin_at(origins, mt_origins_of(origins, entry)->origin)->huge_pages;
    uint32_t distance = MT_STACK_FIRST_USE;
    mt_stack_touch(&tlb->pages, mt_page_as_line(entry, huge), &distance);
    return distance >= tlb->entries;
}
