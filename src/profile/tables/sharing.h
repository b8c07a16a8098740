/* Sharing between threads, and shared caches. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_SHARING_H
#define MT_PROFILE_TABLES_SHARING_H

#include "profile/locality.h"

/* Shorter distances in the threads' merged stream are not told apart. */
enum { MT_LEAST_SHARED_BYTES = 512 << 10 };

// clang-format off
#define MT_SHARING_TABLES(T) T(sharing) T(shared_reuse) T(tenant)

/* Accesses to a line that another thread had written since this one last used it. */
#define MT_COLUMNS_sharing(C, A, B)                                                                \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(KEY_TEXT, object)                                                                            \
    C(KEY, is_false)     /* 1: the two threads used different bytes of the line */                 \
    C(KEY_TEXT, writer_module) /* the other thread's store; empty if unknown */                    \
    C(KEY, writer_offset)                                                                          \
    C(COUNT, observed)   /* how often it was seen */                                               \
    C(TOTAL, invalidations) /* estimated for the whole run */                                      \
    C(COUNT, samples)    /* those of the observations that the estimate was scaled up from */

/* One row: reuse distances in the stream of all of a rank's threads, summed over the ranks that
 * have several. The arrays count accesses, in the bins of mt_locality; the rest are nearer than
 * MT_LEAST_SHARED_BYTES. */
#define MT_COLUMNS_shared_reuse(C, A, B)                                                           \
    C(KEY, zero)                                                                                   \
    C(TOTAL, accesses)                                                                             \
    A(TOTAL, own, MT_REUSE_BINS)      /* the same thread used the line last */                     \
    A(TOTAL, foreign, MT_REUSE_BINS)  /* another did */                                            \
    A(TOTAL, at_least, MT_REUSE_BINS) /* known only to be in this bin or a later one */            \
    C(COUNT, windows)                 /* that were long enough to count */                         \
    C(TOTAL, busy_s)                  /* all threads' CPU time during each of those, summed */     \
    C(TOTAL, traced_s)                /* the part of it that was in windows too */

/* What a rank brings to the last cache, which it may share with others. */
#define MT_COLUMNS_tenant(C, A, B)                                                                 \
    C(KEY, rank)                                                                                   \
    C(TEXT, cache)       /* the CPUs that share it, such as "0-7,64-71" */                         \
    C(MAX, threads)      /* busy ones; not a whole number if they are unequal */                   \
    B(struct mt_locality, locality)
// clang-format on

#endif
