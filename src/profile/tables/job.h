/* The job, its ranks, its code and its regions. See columns.h for the notation.
 *
 * Throughout the profile, a place in the code is a `module`, the path of an executable or library,
 * and an `offset`, the address that the module's own symbol table would give. An empty module
 * stands for code that belongs to no file. */
#ifndef MT_PROFILE_TABLES_JOB_H
#define MT_PROFILE_TABLES_JOB_H

// clang-format off
#define MT_JOB_TABLES(T) T(job) T(rank) T(note) T(module) T(cache) T(region) T(context) T(pc) \
    T(program)

/* Exactly one row. */
#define MT_COLUMNS_job(C, A, B)                                                                    \
    C(KEY, zero)                                                                                   \
    C(TEXT, id)          /* J in file names */                                                     \
    C(HIGHEST, token)    /* equal in all parts of one job, and in no other's */                    \
    C(HIGHEST, size)     /* ranks in the job, whether or not they reported */                      \
    C(HIGHEST, uses_mpi)                                                                           \
    C(LOWEST, started)   /* Unix time, in nanoseconds */                                           \
    C(TEXT, executable)                                                                            \
    C(TEXT, command)                                                                               \
    C(TEXT, version)     /* of memtrace */

/* One row for each rank that reported. */
#define MT_COLUMNS_rank(C, A, B)                                                                   \
    C(KEY, rank)                                                                                   \
    C(TEXT, host)                                                                                  \
    C(HIGHEST, pid)                                                                                \
    C(HIGHEST, cpu)                                                                                \
    C(HIGHEST, ending)       /* enum mt_ending */                                                  \
    C(HIGHEST, threads)      /* the most that were known at one time */                            \
    C(MAX, elapsed_s)        /* from the start, or the first MPI_Pcontrol(1), to the end */        \
    C(MAX, collecting_s)     /* the part of it with collection on */                               \
    C(MAX, user_s)                                                                                 \
    C(MAX, system_s)                                                                               \
    C(HIGHEST, max_rss_kib)                                                                        \
    C(HIGHEST, switches)     /* involuntary context switches */                                    \
    C(MAX, upkeep_s)         /* what its threads spent on our records, apart from sampling */  \
    C(MAX, children_s)       /* CPU time of its child processes that is not in the profile */ \
    C(MAX, start_end_s)      /* CPU time of starting the session and of summarising it */

/* The command lines that the ranks ran. There are several if the job joins several programs. */
#define MT_COLUMNS_program(C, A, B)                                                                \
    C(KEY_TEXT, command)                                                                           \
    C(TEXT, executable)                                                                            \
    C(COUNT, ranks)                                                                                \
    C(LOWEST, first_rank)

/* What was lost or fell back, in words for the user. */
#define MT_COLUMNS_note(C, A, B)                                                                   \
    C(KEY_TEXT, text)                                                                              \
    C(COUNT, ranks)                                                                                \
    C(LOWEST, first_rank)                                                                          \
    C(COUNT, times)

#define MT_COLUMNS_module(C, A, B)                                                                 \
    C(KEY_TEXT, module)                                                                            \
    C(TEXT, build_id)    /* hexadecimal; empty if it has none */

/* The data caches of the machine. */
#define MT_COLUMNS_cache(C, A, B)                                                                  \
    C(KEY, level)                                                                                  \
    C(HIGHEST, bytes)                                                                              \
    C(HIGHEST, cpus)     /* that share one */

/* HPM_Start to HPM_Stop, nested regions included, over the ranks that entered it. */
#define MT_COLUMNS_region(C, A, B)                                                                 \
    C(KEY_TEXT, name)                                                                              \
    C(COUNT, ranks)                                                                                \
    C(COUNT, calls)                                                                                \
    C(MIN, min_s)                                                                                  \
    C(TOTAL, total_s)                                                                              \
    C(MAX, max_s)

/* A context is a set of regions that were open together; the empty text is the empty set. There is
 * a row for each member. A row of another table belongs to every region of its context. */
#define MT_COLUMNS_context(C, A, B)                                                                \
    C(KEY_TEXT, context)                                                                           \
    C(KEY_TEXT, region)

/* Program counter samples, of all threads. */
#define MT_COLUMNS_pc(C, A, B)                                                                     \
    C(KEY_TEXT, module)                                                                            \
    C(KEY, offset)                                                                                 \
    C(KEY_TEXT, context)                                                                           \
    C(COUNT, samples)                                                                              \
    C(TOTAL, cpu_s)      /* the CPU time that they stand for */
// clang-format on

/* How a rank's record ends. The numbers are in the file format. */
enum mt_ending {
    MT_ENDING_NORMAL,  /* MPI_Finalize, or the exit of a program without MPI */
    MT_ENDING_RUNNING, /* a periodic save, and nothing later */
    MT_ENDING_EXIT,    /* exit without MPI_Finalize */
    MT_ENDING_ABORT,   /* MPI_Abort */
    MT_ENDING_SIGNAL,
};

#endif
