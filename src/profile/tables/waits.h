/* Waits in MPI, and their causes (docs/internals/waits.md). See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_WAITS_H
#define MT_PROFILE_TABLES_WAITS_H

// clang-format off
#define MT_WAIT_TABLES(T)                                                                          \
    T(wait_rank) T(wait_site) T(wait_cause) T(stop) T(stop_need) T(stop_count)

/* A row for every rank if the waits were studied, and otherwise none. */
#define MT_COLUMNS_wait_rank(C, A, B)                                                              \
    C(KEY, rank)                                                                                   \
    C(TOTAL, wait_s)        /* of all its threads */                                               \
    C(TOTAL, error_s)       /* of that, at 95% */                                                  \
    C(TOTAL, main_wait_s)   /* of the thread that started MPI */                                   \
    C(TOTAL, behind_work_s) /* the part of that, outside MPI-IO, whose cause was outside MPI */    \
    C(TOTAL, caused_s)      /* that other ranks waited for this one */                             \
    C(MAX, instant_s)       /* the mean time between the instants that were studied */

/* The waiting in the calls of mpi_site, over all ranks. */
#define MT_COLUMNS_wait_site(C, A, B)                                                              \
    C(KEY_TEXT, routine)                                                                           \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(TOTAL, wait_s)

/* What the ranks' main threads were doing at the instants that were studied, over all ranks. */
#define MT_COLUMNS_wait_cause(C, A, B)                                                             \
    C(KEY, frame)           /* an id in the frame table; 0 if the call path is unknown */          \
    C(KEY, part)            /* enum mt_time_part */                                                \
    C(TOTAL, caused_s)      /* that others waited meanwhile for the rank that was doing it */      \
    C(TOTAL, seen_s)        /* that ranks spent on it */                                           \
    C(TOTAL, critical_s)    /* that the rank on the critical path spent on it */

/* Where a rank stood when it was saved before the end of the job. Thread 0, which started MPI,
 * always has a row. Other threads have one if they were in MPI. */
#define MT_COLUMNS_stop(C, A, B)                                                                   \
    C(KEY, rank)                                                                                   \
    C(KEY, thread)                                                                                 \
    C(TEXT, routine)        /* that it was in, or polling with; empty outside MPI */               \
    C(TEXT, module)                                                                                \
    C(HIGHEST, offset)      /* the call's return address */                                        \
    C(MAX, for_s)           /* how long it had been there */                                       \
    C(HIGHEST, frame)       /* thread 0's call path at the latest instant, or 0 */

/* The steps (model/waits/step.h) that the call in a row of `stop` needed of other ranks. */
#define MT_COLUMNS_stop_need(C, A, B)                                                              \
    C(KEY, rank)                                                                                   \
    C(KEY, thread)                                                                                 \
    C(KEY, kind)                                                                                   \
    C(KEY, subject)                                                                                \
    C(HIGHEST, ordinal)

/* How many steps of each kind and subject a rank in `stop` had taken, modulo 2^32. */
#define MT_COLUMNS_stop_count(C, A, B)                                                             \
    C(KEY, rank)                                                                                   \
    C(KEY, kind)                                                                                   \
    C(KEY, subject)                                                                                \
    C(HIGHEST, steps)
// clang-format on

#endif
