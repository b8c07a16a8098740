/* Times pieces of work, on one CPU or on many at once. Times are the threads' own CPU times, so
 * that waiting for a CPU does not count. */
#ifndef MT_TOOLS_CALIBRATE_TRIAL_H
#define MT_TOOLS_CALIBRATE_TRIAL_H

#include "arch/x86_64/calibrate/kernels.h"

#include <sched.h>

struct mt_trial {
    enum mt_trial_kind {
        MT_TRIAL_KERNEL, /* its rate is in instructions */
        MT_TRIAL_READ,   /* these two, in bytes moved */
        MT_TRIAL_UPDATE,
        MT_TRIAL_CHASE, /* these two, in loads */
        MT_TRIAL_PICK,
    } kind;
    enum mt_kernel kernel;
    unsigned bits;
    char *data; /* for a chase, a pointer of the cycle */
    size_t bytes;
    size_t position; /* where in `data` a sweep goes on */
};

/* The highest rate, a second, in any slice of `seconds` on the calling thread. A slice is about a
 * millisecond, and holds at least one whole sweep. */
double mt_best_rate(struct mt_trial trial, double seconds);

/* The sum of the rates when all of `cpus` run the trial together. Each thread gets `trial.bytes`
 * of memory near its own CPU, in place of `trial.data`. Sets *busy if the threads had to share
 * their CPUs with other work. Returns 0 if threads or memory ran out. */
double mt_joint_rate(struct mt_trial trial, const cpu_set_t *cpus, bool *busy);

/* Memory with every page present, in huge pages if `huge` and the kernel has any; or NULL. */
char *mt_trial_memory(size_t bytes, bool huge);

#endif
