/* The division of time, the timeline, and where ranks ran. See columns.h for the notation. */
#ifndef MT_PROFILE_TABLES_TIME_H
#define MT_PROFILE_TABLES_TIME_H

/* A stretch of a main thread's time, in seconds. */
struct mt_time_spent {
    double compute; /* with our own cost, which the sampling table gives */
    double system, blocked, preempted;
    double off_cpu;       /* blocked or preempted, where the kernel does not tell which */
    double mpi;           /* all time inside MPI calls; the parts above are outside them */
    double mpi_preempted; /* the part of `mpi` in which the thread waited for a CPU */
    /* Samples of `mpi` that were found to be waiting and transfer. Their ratio splits it. */
    double mpi_waiting, mpi_transferring;
};

/* What a sample of time found. The numbers are in the file format. */
enum mt_time_sample_kind {
    MT_SAMPLED_USER, /* a tick */
    MT_SAMPLED_SYSTEM_CALL,
    MT_SAMPLED_FIRST_FAULT,    /* a page fault while the process was growing past its peak */
    MT_SAMPLED_REPEATED_FAULT, /* any other: memory was given back, and is now taken again */
    MT_SAMPLED_BLOCKED,
    MT_SAMPLED_AWAITING_THREADS, /* blocked while other threads of the rank did the work */
    MT_SAMPLED_OTHERS_IDLE,      /* working while other threads were idle, for so many seconds */
    MT_SAMPLED_KINDS
};

enum { MT_CPU_MASK_WORDS = 16 };

// clang-format off
#define MT_TIME_TABLES(T)                                                                          \
    T(time_rank) T(time_context) T(time_place) T(time_slice) T(time_sample) T(placement) T(numa)

#define MT_COLUMNS_time_rank(C, A, B)                                                              \
    C(KEY, rank)                                                                                   \
    B(struct mt_time_spent, spent)                                                                 \
    C(HIGHEST, mpi_split)      /* waiting was told from transfer */                                \
    C(HIGHEST, kernel_sampled) /* system time was sampled, so it has places */                     \
    C(HIGHEST, observed)       /* blocked time and idle threads were */                            \
    C(HIGHEST, team)           /* the threads that share the rank's work */                        \
    C(TOTAL, idle_s)           /* thread-seconds */                                                \
    /* CPU time while collection was on: of all the application's threads in user mode, the part   \
     * that ticks stand for, and that of child processes that have ended. */                       \
    C(TOTAL, user_s)                                                                               \
    C(TOTAL, ticked_s)                                                                             \
    C(TOTAL, children_s)

#define MT_COLUMNS_time_context(C, A, B)                                                           \
    C(KEY_TEXT, context)                                                                           \
    B(struct mt_time_spent, spent)

/* Samples of the time that ticks do not see, outside MPI; and of idle threads. */
#define MT_COLUMNS_time_place(C, A, B)                                                             \
    C(KEY, kind)         /* enum mt_time_sample_kind */                                            \
    C(KEY, frame)        /* an id in the frame table, or 0 */                                      \
    C(KEY_TEXT, context)                                                                           \
    C(KEY_TEXT, call)    /* the system call's name, if it is known */                              \
    C(KEY_TEXT, object)  /* of a page fault */                                                     \
    C(KEY, is_main)      /* it is time of a main thread */                                         \
    C(COUNT, samples)                                                                              \
    C(TOTAL, seconds)                                                                              \
    C(TOTAL, saving_s)   /* idle threads: the elapsed time that sharing the work would save */     \
    C(TOTAL, bytes_s)    /* a read or write: each sample's bytes times its seconds */

/* Slice `index` starts at index * length_ns after the job's epoch. Lengths are powers of two. */
#define MT_COLUMNS_time_slice(C, A, B)                                                             \
    C(KEY, length_ns)                                                                              \
    C(KEY, index)                                                                                  \
    B(struct mt_time_spent, spent)                                                                 \
    C(COUNT, rss_ranks)  /* that knew their resident memory */                                     \
    C(TOTAL, rss_bytes)                                                                            \
    C(MAX, max_rss_bytes)

/* A random selection of all samples of time, by slice, scaled up to stand for all. */
#define MT_COLUMNS_time_sample(C, A, B)                                                            \
    C(KEY, length_ns)                                                                              \
    C(KEY, index)                                                                                  \
    C(KEY, kind)                                                                                   \
    C(KEY, frame)                                                                                  \
    C(KEY_TEXT, context)                                                                           \
    C(KEY_TEXT, call)                                                                              \
    C(KEY, is_main)                                                                                \
    C(COUNT, samples)                                                                              \
    C(TOTAL, seconds)

#define MT_COLUMNS_placement(C, A, B)                                                              \
    C(KEY, rank)                                                                                   \
    A(HIGHEST, cpus, MT_CPU_MASK_WORDS) /* that its working threads may use; 0 if unknown */       \
    C(HIGHEST, host_cpus)    /* that the machine, or its cgroup's cpuset, offers */                \
    C(MAX, quota_cpus)       /* its cgroup's limit on CPU time, or 0 */                            \
    C(MAX, throttled_s)      /* for how long that limit stopped the cgroup */                      \
    C(TEXT, launcher)        /* "openmpi", "hydra", "slurm", or empty */                           \
    C(TOTAL, workers_cpu_s)  /* of the threads other than the main one */                          \
    C(TOTAL, workers_preempted_s)

/* Sampled accesses, by the NUMA node of the CPU and of the memory. Only where there are several. */
#define MT_COLUMNS_numa(C, A, B)                                                                   \
    C(KEY, cpu_node)                                                                               \
    C(KEY, memory_node)                                                                            \
    C(KEY_TEXT, object)                                                                            \
    C(HIGHEST, distance) /* as the firmware gives it: 10 is local */                               \
    C(COUNT, samples)
// clang-format on

#endif
