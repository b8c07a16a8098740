/* PAPI counters. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_COUNTERS_H
#define MT_PROFILE_TABLES_COUNTERS_H

// clang-format off
#define MT_COUNTER_TABLES(T) T(counter)

#define MT_COLUMNS_counter(C, A, B)                                                                \
    C(KEY, rank)                                                                                   \
    C(KEY_TEXT, region)  /* "mpiAll" is the whole run */                                           \
    C(KEY_TEXT, event)                                                                             \
    C(COUNT, value)
// clang-format on

#endif
