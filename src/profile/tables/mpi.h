/* The MPI profile. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_MPI_H
#define MT_PROFILE_TABLES_MPI_H

/* In a very large job each rank keeps only its chief call sites and peers apart. The rest are
 * summed under this number, as mpi_site's `rank` and mpi_peer's `peer`. */
#define MT_OTHER_RANKS UINT64_C(0xffffffff)

/* The `routine` of the barriers and probes that COLLECTIVE_BARRIER adds. */
#define MT_SYNCHRONIZATION "synchronization"

// clang-format off
#define MT_MPI_TABLES(T)                                                                           \
    T(mpi_call) T(mpi_site) T(mpi_peer) T(mpi_rank) T(mpi_region) T(mpi_event_name)

#define MT_COLUMNS_mpi_call(C, A, B)                                                               \
    C(KEY, rank)                                                                                   \
    C(KEY_TEXT, routine) /* such as "MPI_Send" */                                                  \
    C(COUNT, calls)                                                                                \
    C(COUNT, bytes)                                                                                \
    C(TOTAL, time_s)

#define MT_COLUMNS_mpi_site(C, A, B)                                                               \
    C(KEY, rank)                                                                                   \
    C(KEY_TEXT, routine)                                                                           \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)       /* the return address: the call is at offset - 1 */                       \
    C(COUNT, calls)                                                                                \
    C(COUNT, bytes)                                                                                \
    C(TOTAL, time_s)

/* What `rank` sent, put or accumulated to `peer`, both in MPI_COMM_WORLD. */
#define MT_COLUMNS_mpi_peer(C, A, B)                                                               \
    C(KEY, rank)                                                                                   \
    C(KEY, peer)                                                                                   \
    C(COUNT, messages)                                                                             \
    C(COUNT, bytes)

#define MT_COLUMNS_mpi_rank(C, A, B)                                                               \
    C(KEY, rank)                                                                                   \
    C(COUNT, threads)    /* that communicated */                                                   \
    C(MAX, busiest_s)    /* the communication time of the thread that had most */                  \
    C(TOTAL, barrier_s)  /* in older files, which have no rows of MT_SYNCHRONIZATION */             \
    C(COUNT, untimed_polls)                                                                        \
    C(TOTAL, time_error_s) /* of their estimated time, at 95% */                                   \
    C(TOTAL, wrappers_s) /* the CPU time of memtrace's wrappers, estimated from the ticks */       \
    /* The part of the rank row that came after collection went off for the last time. */          \
    C(MAX, after_s)                                                                                \
    C(MAX, after_user_s)                                                                           \
    C(MAX, after_system_s)                                                                         \
    C(HIGHEST, after_switches)

/* The calls made inside an HPM_Start region or an mpitrace_Context_start context, by all ranks. */
#define MT_COLUMNS_mpi_region(C, A, B)                                                             \
    C(KEY, is_context)                                                                             \
    C(KEY_TEXT, name)                                                                              \
    C(KEY_TEXT, routine)                                                                           \
    C(COUNT, calls)                                                                                \
    C(COUNT, bytes)                                                                                \
    C(TOTAL, time_s)

/* The routines in the event trace whose ids are not mpitrace's (profile/events.h). */
#define MT_COLUMNS_mpi_event_name(C, A, B)                                                         \
    C(KEY, id)                                                                                     \
    C(TEXT, routine)
// clang-format on

#endif
