/* Chooses the instructions of a fragment, and the two registers that it takes from the application.
 * A fragment is a straight run of code that goes on past conditional branches, so that a whole
 * loop usually fits in one. */
#ifndef MT_ARCH_X86_64_TRACER_PLAN_H
#define MT_ARCH_X86_64_TRACER_PLAN_H

#include "arch/x86_64/tracer/decode.h"

enum { MT_LONGEST_FRAGMENT = 96, MT_OUTSIDE = -1 };

struct mt_plan {
    unsigned count; /* 0 if the first instruction is left to the runtime */
    struct mt_instruction instructions[MT_LONGEST_FRAGMENT];
    int targets[MT_LONGEST_FRAGMENT]; /* the index that each branches to, or MT_OUTSIDE */
    bool joined[MT_LONGEST_FRAGMENT], loops[MT_LONGEST_FRAGMENT]; /* by a branch; a backward one */
    uint8_t cursor, scratch; /* no instruction uses them, and neither is rcx or rsp */
};

/* Reads no code at or after `end`. A brief plan stops at the first branch. */
void mt_plan_make(struct mt_plan *plan, uintptr_t pc, uintptr_t end, bool brief);

/* Whether the flags are certain to be overwritten from that instruction on before any is read. */
bool mt_plan_flags_dead(const struct mt_plan *plan, unsigned from);

#endif
