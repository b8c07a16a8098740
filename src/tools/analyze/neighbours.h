/* `memtrace analyze --affinity`: which objects, and which blocks of memory, are used together. */
#ifndef MT_TOOLS_ANALYZE_NEIGHBOURS_H
#define MT_TOOLS_ANALYZE_NEIGHBOURS_H

#include "tools/analyze/affinity.h"
#include "tools/analyze/selection.h"

/* An object, or a block and the object that it was first seen in. */
struct mt_piece {
    const char *object; /* NULL if not known */
    uint64_t address;   /* of a block */
};

struct mt_neighbours {
    struct mt_piece first, second;
    struct mt_affinity affinity;
    double score; /* the anticipation, discounted for the gap */
};

/* The pairs among the MT_MOST_PIECES busiest pieces, by their score times their accesses. Like
 * MemGaze, it leaves out those with an anticipation under 1%. The caller frees `pairs`. */
struct mt_neighbourhood {
    struct mt_neighbours *pairs;
    size_t count;
    double share; /* of the accesses, that go to those pieces */
};

/* `object_names` is by the number of an access's object. The pieces are blocks of 2^block_bits
 * bytes, or objects if `block_bits` is negative. */
struct mt_neighbourhood mt_find_neighbours(struct mt_selection *selection,
                                           const char *const *object_names, int block_bits);

#endif
