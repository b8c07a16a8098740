/* The heap. See columns.h for the notation. Figures include estimates for the blocks that were not
 * followed. */
#ifndef MT_PROFILE_TABLES_HEAP_H
#define MT_PROFILE_TABLES_HEAP_H

#include "profile/tables/objects.h"
#include "profile/top_rank.h"

/* Bits that say how memory was obtained. The numbers are in the file format. */
enum mt_heap_trait {
    MT_HEAP_MAPPED = 1, /* by mmap or shmat, and not from an allocator */
    MT_HEAP_NOT_MEMORY =
        2,              /* a mapped file or reserved addresses: an object, but not in the heap */
    MT_HEAP_IN_MPI = 4, /* during an MPI call, or while memtrace was starting */
};

// clang-format off
#define MT_HEAP_TABLES(T) T(heap_rank) T(heap_path)

/* One row for each rank whose heap was followed. */
#define MT_COLUMNS_heap_rank(C, A, B)                                                              \
    C(KEY, rank)                                                                                   \
    C(HIGHEST, peak_bytes)                                                                         \
    C(HIGHEST, mapped_bytes) /* the part of the peak that has MT_HEAP_MAPPED */                    \
    C(MAX, variance)         /* of peak_bytes; an upper estimate */                                \
    C(MAX, peak_s)           /* since the session began; 0 if the peak came before */              \
    C(HIGHEST, final_bytes)  /* still allocated when the rank's record ends */                     \
    C(MAX, allocations)

/* The blocks from one allocating call path. Paths that matter very little have no row. */
#define MT_COLUMNS_heap_path(C, A, B)                                                              \
    C(KEY_TEXT, path)        /* opaque, and the same for the same path on every rank */            \
    C(HIGHEST, traits)                                                                             \
    C(HIGHEST, estimated)    /* 1: only a sample of its blocks was followed */                     \
    A(TEXT, modules, MT_OBJECT_FRAMES)    /* as in the object table */                             \
    A(HIGHEST, offsets, MT_OBJECT_FRAMES)                                                          \
    A(HIGHEST, peak_bytes, MT_TOP_RANK_WORDS)  /* alive at the peak of the rank with the highest */\
    A(HIGHEST, peak_blocks, MT_TOP_RANK_WORDS) /* peak; see profile/top_rank.h */                  \
    C(COUNT, final_bytes)    /* this and the rest are sums over the ranks */                       \
    C(COUNT, final_blocks)                                                                         \
    C(TOTAL, allocations)                                                                          \
    C(TOTAL, allocated_bytes)
// clang-format on

#endif
