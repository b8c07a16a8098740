/* MemGaze's execution interval tree, built as the accesses go by. Each sample is cut into leaves of
 * 8 accesses that are not constant; neighbours merge in pairs up to the sample, and samples in
 * pairs up to the thread. Only nodes that still wait for a neighbour are kept, and every node is
 * added to the histogram. */
#ifndef MT_TOOLS_ANALYZE_TREE_H
#define MT_TOOLS_ANALYZE_TREE_H

#include "tools/analyze/footprint.h"

enum { MT_FIRST_LEVEL = 3, MT_TREE_LEVELS = 64, MT_EXACT_SPAN_FOOTPRINT = 65536 };

/* Sums over the nodes of more than 2^(level - 1) and at most 2^level accesses, constant ones
 * included. */
struct mt_span_level {
    uint64_t nodes;
    uint64_t whole; /* the nodes that are whole samples or more, and not parts of one */
    uint64_t accesses, constants; /* the former leaves the latter out */
    struct mt_footprint footprint;
};

struct mt_span {
    struct mt_address_set addresses;
    uint64_t accesses, constants;
};

/* Bit k of `count` says that waiting[k], made of 2^k members, is in use. */
struct mt_pairing {
    struct mt_span waiting[MT_TREE_LEVELS];
    uint64_t count;
};

/* Zeroed, it is empty. */
struct mt_tree {
    struct mt_span_level levels[MT_TREE_LEVELS];
    struct mt_span leaf;
    struct mt_pairing leaves, samples;
    uint64_t constants; /* in no leaf yet */
    uint64_t sample_count, accesses;
};

void mt_tree_add(struct mt_tree *tree, uint64_t address, enum mt_pattern pattern);

/* Constant accesses are only counted, with the sample's next access if it has one. */
static inline void mt_tree_add_constants(struct mt_tree *tree, uint64_t count)
{
    tree->constants += count;
}

void mt_tree_end_sample(struct mt_tree *tree);

/* Ends the sample too, and releases all memory. */
void mt_tree_end_thread(struct mt_tree *tree);

/* The first level whose spans are whole samples or more, going by the average sample. */
unsigned mt_tree_sample_level(const struct mt_tree *tree);

#endif
