/* Chooses the instructions of a fragment, and the two registers that it takes from the application.
 * A fragment is a straight run of code that goes on past conditional branches, so that a whole
 * loop usually fits in one. */
#ifndef MT_ARCH_X86_64_TRACER_PLAN_H
#define MT_ARCH_X86_64_TRACER_PLAN_H

#include "arch/x86_64/tracer/decode.h"

enum { MT_LONGEST_FRAGMENT = 96, MT_OUTSIDE = -1 };

struct mt_fragment_plan {
    unsigned count; /* 0 if the first instruction is left to the runtime */
    struct mt_decoded instructions[MT_LONGEST_FRAGMENT];
    int targets[MT_LONGEST_FRAGMENT];           /* the index that each branches to, or MT_OUTSIDE */
    bool joined[MT_LONGEST_FRAGMENT];           /* a branch of this fragment leads to it */
    bool loops[MT_LONGEST_FRAGMENT];            /* a backward one does */
    bool in_register_loop[MT_LONGEST_FRAGMENT]; /* it is in a loop that makes no access */
    uint8_t cursor, scratch; /* no instruction uses them, and neither is rcx or rsp */
};

/* Reads no code at or after `end`. A brief plan stops at the first branch. */
void mt_plan_make(struct mt_fragment_plan *plan, uintptr_t pc, uintptr_t end, bool brief);

/* The index after the basic block that starts at instruction `first`; 0 if none starts there. */
unsigned mt_plan_block_end(const struct mt_fragment_plan *plan, unsigned first);

bool mt_plan_makes_no_access(const struct mt_fragment_plan *plan, unsigned first, unsigned last);

/* Whether the flags are certain to be overwritten from that instruction on before any is read. */
bool mt_plan_flags_dead(const struct mt_fragment_plan *plan, unsigned from);

#endif
