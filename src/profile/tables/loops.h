/* What the loops executed, and on which CPU. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_LOOPS_H
#define MT_PROFILE_TABLES_LOOPS_H

#include "profile/locality.h"

// clang-format off
#define MT_LOOP_TABLES(T) T(block) T(processor)

/* Instructions that run one after the other, and an estimate of how often they did. Blocks may
 * overlap, so an instruction's count is the sum over all blocks that hold it. */
#define MT_COLUMNS_block(C, A, B)                                                                  \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(KEY, bytes)        /* of its code */                                                         \
    /* These two are kept apart by the group of windows that saw the block; their sums count. */   \
    A(TOTAL, passes, MT_REPLICATES)                                                                \
    A(TOTAL, seconds, MT_REPLICATES) /* its share of the time that those windows stand for; 0 in a \
                                        loop without accesses, and in the exact mode */

/* Each model of CPU that traced threads ran on. */
#define MT_COLUMNS_processor(C, A, B)                                                              \
    C(KEY_TEXT, name)                                                                              \
    C(HIGHEST, vector_bits) /* of its widest registers */                                          \
    C(COUNT, threads)
// clang-format on

#endif
