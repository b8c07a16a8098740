/* String instructions with a rep prefix. One runs in portions, so that a long one can be measured
 * and left like a loop, and its accesses follow from how far the count went down. */
#ifndef MT_ARCH_X86_64_TRACER_REPEAT_H
#define MT_ARCH_X86_64_TRACER_REPEAT_H

#include "arch/x86_64/tracer/delivery.h"

struct mt_repeat {
    struct mt_decoded instruction;
    uint32_t sites[2];
    uint64_t starts[2], lines[2]; /* of each operand: this portion's address, and the last line */
    uint64_t count, withheld;     /* of this portion, and of those after it */
    bool unfinished;
};

/* Lowers rcx to a portion of about `accesses`. False without memory. */
bool mt_repeat_prepare(struct mt_repeat *repeat, struct mt_cache *cache, uintptr_t pc,
                       const struct mt_code_range *range, uint64_t *registers, uint64_t accesses);

/* After the portion, or any part of it: restores rcx, and sets `pc` back if more is left. Returns
 * the number of accesses, one for each line of each operand, and adds them to `delivery` if given.
 */
uint64_t mt_repeat_finish(struct mt_repeat *repeat, uint64_t *registers, uintptr_t *pc,
                          struct mt_delivery *delivery);

#endif
