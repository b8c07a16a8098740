/* A function's code with its loops, and how they nest and follow each other. */
#ifndef MT_ARCH_X86_64_INST_NEST_H
#define MT_ARCH_X86_64_INST_NEST_H

#include "arch/x86_64/inst/instruction.h"

enum { MT_NO_LOOP = -1, MT_MOST_NEIGHBOURS = 6 };

/* Instructions and loops are named by their indices in the nest. */
struct mt_code_loop {
    int parent;    /* or MT_NO_LOOP */
    size_t header; /* the instruction at which every trip starts */
    /* Its instructions without those of inner loops, each after those that lead to it. */
    size_t *body, body_count;
    bool innermost;
    /* These lists are cut off at MT_MOST_NEIGHBOURS. */
    size_t entries[MT_MOST_NEIGHBOURS], entry_count; /* outside it, and lead to its header */
    size_t latches[MT_MOST_NEIGHBOURS], latch_count; /* inside it, and lead to its header */
    size_t exits[MT_MOST_NEIGHBOURS], exit_count;    /* inside it, and lead out of it */
    int followers[MT_MOST_NEIGHBOURS]; /* loops that can be the next to run after it */
    size_t follower_count;
};

struct mt_nest {
    struct mt_instruction *instructions; /* by offset, with their accesses classed */
    int *loop_of;                        /* for each instruction, the innermost loop around it */
    bool *starts_block;                  /* for each instruction */
    size_t instruction_count;
    struct mt_code_loop *loops; /* an inner one comes before those around it */
    size_t loop_count;
};

/* Takes the x86-64 function whose `size` bytes of code lie at `offset`. Any bytes are accepted. */
void mt_nest_open(struct mt_nest *nest, const uint8_t *code, size_t size, uint64_t offset);
void mt_nest_close(struct mt_nest *nest);

/* The index of the last instruction that starts at or before `offset`; 0 if there is none. */
size_t mt_nest_index(const struct mt_nest *nest, uint64_t offset);

#endif
