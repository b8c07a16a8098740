/* A function's basic blocks and loops. */
#ifndef MT_ARCH_X86_64_INST_FLOW_H
#define MT_ARCH_X86_64_INST_FLOW_H

#include "arch/x86_64/inst/instruction.h"

struct mt_basic_block {
    struct mt_instruction *first, *end;
    struct mt_edge *out, *in; /* lists */
    /* When a depth-first search reached it and when it left it, counted from 1. */
    size_t entered, left;
    const struct mt_basic_block *loop; /* the header of the loop that was last made to include it */
    size_t place;                      /* its place in that loop */
    unsigned depth;                    /* the loops found around it so far */
};

struct mt_edge {
    struct mt_basic_block *from, *to;
    struct mt_edge *next_out, *next_in;
};

struct mt_flow_loop {
    struct mt_basic_block *
        *blocks; /* the header, then the rest, each after those that lead to it */
    size_t count;
};

/* Whether the edge closes a loop. */
static inline bool mt_edge_leads_back(const struct mt_edge *edge)
{
    return edge->to->entered <= edge->from->entered && edge->to->left >= edge->from->left;
}

/* Calls `visit` for each loop, and for an inner one before those around it. */
void mt_each_loop(struct mt_instruction *instructions, size_t count,
                  void (*visit)(void *self, const struct mt_flow_loop *loop), void *self);

#endif
