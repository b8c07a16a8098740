/* What load and store sampling hardware measures. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_HARDWARE_H
#define MT_PROFILE_TABLES_HARDWARE_H

// clang-format off
#define MT_HARDWARE_TABLES(T) T(latency)

#define MT_COLUMNS_latency(C, A, B)                                                                \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(KEY_TEXT, object)                                                                            \
    C(KEY_TEXT, context)                                                                           \
    C(KEY_TEXT, level)   /* that served the access, such as "L2" or "Local RAM" */                 \
    C(KEY, node)         /* the page's NUMA node + 1, or 0 if unknown */                           \
    C(COUNT, samples)    /* of loads */                                                            \
    C(COUNT, cycles)     /* their latencies, summed */                                             \
    C(COUNT, stores)     /* samples of stores, which have no latency */
// clang-format on

#endif
