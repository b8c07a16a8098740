/* Divides the time between two readings of a thread's clocks into its parts.
 *
 * The clocks give the totals: in the kernel, blocked, preempted, and inside MPI. They do not say
 * how much of the first three fell inside MPI. Where an interval is partly inside, that is judged
 * from where recent samples found the thread in each of those states. */
#ifndef MT_MODEL_TIME_DIVIDE_H
#define MT_MODEL_TIME_DIVIDE_H

#include "base/compiler.h"
#include "model/time/parts.h"
#include "profile/tables/time.h"

/* Running totals, in nanoseconds. */
struct mt_time_reading {
    uint64_t wall, cpu;
    uint64_t user_sampled, system_sampled; /* the kernel's own coarse split of `cpu` */
    uint64_t run_delay;                    /* ready to run, but without a CPU */
    uint64_t own_threads;                  /* CPU time of our threads, which may have caused that */
    int64_t mpi;
    bool has_run_delay;
    bool never_slept; /* it is known not to have blocked since the reading before */
};

/* Zeroed, it is ready. Times are in nanoseconds; arrays of two are outside and inside MPI. */
struct mt_divider {
    struct mt_time_reading last;
    double system_share; /* of the CPU time, when the kernel last sampled it */
    double mpi_owed;     /* what the MPI clock showed beyond the elapsed time, or went back by */
    double recent[2], seen[MT_TIME_PARTS][2];
};

/* Starts a new interval, leaving out the time since the last reading. */
void mt_divider_restart(struct mt_divider *divider, const struct mt_time_reading *reading);

/* A sample that stands for `ns` found the thread computing, in the kernel, blocked or preempted. */
void mt_divider_see(struct mt_divider *divider, enum mt_time_part part, bool in_mpi, double ns);

/* The time since the last reading. No part is negative, and they sum to the elapsed time. */
struct mt_time_spent mt_divide(struct mt_divider *divider, const struct mt_time_reading *reading);

/* sum += term * factor */
void mt_time_spent_add(struct mt_time_spent *sum, const struct mt_time_spent *term, double factor);

double mt_time_spent_total(const struct mt_time_spent *spent);

#endif
