/* What sampling memory accesses gives. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_MEMORY_H
#define MT_PROFILE_TABLES_MEMORY_H

#include "profile/locality.h"

enum { MT_WINDOW_STARTS = 16 };

// clang-format off
#define MT_MEMORY_TABLES(T) T(memory) T(stride) T(pair) T(sampling)

/* Every access is in exactly one row, so any sum over rows is a locality: of a line, a function,
 * an object, a region or the job. */
#define MT_COLUMNS_memory(C, A, B)                                                                 \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(KEY_TEXT, object)  /* a key of the object table, or empty */                                 \
    C(KEY_TEXT, context)                                                                           \
    B(struct mt_locality, locality)

/* The usual step of a strided instruction. */
#define MT_COLUMNS_stride(C, A, B)                                                                 \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(KEY, bytes)        /* an int64_t */                                                          \
    C(TOTAL, accesses)

/* Far reuses: the instruction that last used a line, and the one that came back to it. */
#define MT_COLUMNS_pair(C, A, B)                                                                   \
    C(KEY_TEXT, use_module)                                                                        \
    C(KEY, use_offset)                                                                             \
    C(KEY_TEXT, reuse_module)                                                                      \
    C(KEY, reuse_offset)                                                                           \
    C(KEY_TEXT, object)                                                                            \
    C(TOTAL, reuses)                                                                               \
    C(TOTAL, log2_distance)  /* summed over the reuses; the distance is in lines */                \
    C(TEXT, use_path)        /* the commonest callers, innermost first: lines of "OFFSET MODULE", */ \
    C(TEXT, reuse_path)      /* with OFFSET a return address in hexadecimal; or empty */

/* How each rank was sampled. */
#define MT_COLUMNS_sampling(C, A, B)                                                               \
    C(KEY, rank)                                                                                   \
    C(TEXT, source)          /* the one really used: a value of MEMTRACE_SOURCE */                 \
    C(HIGHEST, exact)                                                                              \
    C(COUNT, windows)                                                                              \
    C(COUNT, traced)         /* accesses recorded in them */                                       \
    C(COUNT, watchpoints)    /* armed */                                                           \
    C(COUNT, traps)                                                                                \
    C(TOTAL, cpu_s)          /* of the sampled threads, while collection was on */                 \
    C(TOTAL, added_s)        /* the estimated part of it that sampling added */                    \
    A(HIGHEST, window_starts, MT_WINDOW_STARTS) /* the first thread's latest long windows, in      \
                                                   nanoseconds of the job's shared clock */
// clang-format on

#endif
