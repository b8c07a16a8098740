/* Event counters. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_COUNTERS_H
#define MT_PROFILE_TABLES_COUNTERS_H

/* Automatic regions: all of the run; the part that MPI_Pcontrol, or PROFILE_END_TIME, chose. */
#define MT_WHOLE_REGION "mpiAll"
#define MT_CONTROLLED_REGION "pcontrol"
#define MT_WINDOW_REGION "window"

// clang-format off
#define MT_COUNTER_TABLES(T) T(counter) T(counter_region) T(counter_event)

/* The sum over a rank's threads. An uncore event has rows from one rank of each node. */
#define MT_COLUMNS_counter(C, A, B)                                                                \
    C(KEY, rank)                                                                                   \
    C(KEY_TEXT, region)                                                                            \
    C(KEY_TEXT, event)                                                                             \
    C(COUNT, value)

#define MT_COLUMNS_counter_region(C, A, B)                                                         \
    C(KEY, rank)                                                                                   \
    C(KEY_TEXT, region)                                                                            \
    C(HIGHEST, group)                                                                              \
    C(LOWEST, position)  /* in the order of first use */                                           \
    C(COUNT, calls)                                                                                \
    C(COUNT, left_open)  /* those of them that were never stopped */                               \
    C(TOTAL, time_s)     /* during which it was counted */

#define MT_COLUMNS_counter_event(C, A, B)                                                          \
    C(KEY, group)                                                                                  \
    C(KEY_TEXT, event)                                                                             \
    C(LOWEST, position)  /* in the group */                                                        \
    C(COUNT, missed_threads) /* that could not be counted */
// clang-format on

#endif
