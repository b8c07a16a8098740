/* What the models of real caches and TLBs need. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_CACHES_H
#define MT_PROFILE_TABLES_CACHES_H

// clang-format off
#define MT_CACHE_TABLES(T) T(cache_sets) T(tlb) T(collision) T(last_cache)

/* The caches whose sets were simulated. */
#define MT_COLUMNS_cache_sets(C, A, B)                                                             \
    C(KEY, level)                                                                                  \
    C(HIGHEST, bytes)                                                                              \
    C(HIGHEST, ways)

/* The TLB that was modelled. */
#define MT_COLUMNS_tlb(C, A, B)                                                                    \
    C(KEY, page_bytes)                                                                             \
    C(HIGHEST, entries)                                                                            \
    C(HIGHEST, assumed)  /* the CPU did not say how many it has */                                 \
    C(TEXT, huge_pages)  /* the kernel's setting for transparent ones: always, madvise or never;   \
                            or disabled, if the process has switched them off */

/* How far an instruction's conflict misses usually lie from the cache lines that they collide with. */
#define MT_COLUMNS_collision(C, A, B)                                                              \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(KEY, bytes)                                                                                  \
    C(TOTAL, conflicts)

/* The time that the job's threads ran on each last-level cache. */
#define MT_COLUMNS_last_cache(C, A, B)                                                             \
    C(KEY_TEXT, host)                                                                              \
    C(KEY, first_cpu)    /* the lowest of those that share it */                                   \
    C(TOTAL, cpu_s)
// clang-format on

#endif
