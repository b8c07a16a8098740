/* The CPUs that a process could have, from /sys and its cgroup (version 1 or 2). Signal-safe.
 *
 * `root` is put before every path, so that tests can use a saved tree. It is "" for this machine.
 */
#ifndef MT_SAMPLING_TIMER_HOST_LIMITS_H
#define MT_SAMPLING_TIMER_HOST_LIMITS_H

#include "base/compiler.h"

#include <limits.h>

struct mt_host_limits {
    uint64_t cpus;     /* online, and in the cgroup's cpuset; 0 if it is not known */
    double quota_cpus; /* the tightest limit on the CPU time of the cgroup or one above it; or 0 */
    bool has_several_nodes;
    char limited_folder[PATH_MAX]; /* of the cgroup with that limit */
};

void mt_host_limits_read(struct mt_host_limits *limits, const char *root);

/* For how long the limit has stopped that cgroup so far. */
double mt_host_limits_throttled_s(const struct mt_host_limits *limits);

/* The firmware's distance between two NUMA nodes, where 10 is local; 0 if it is not known. */
uint64_t mt_numa_distance(const char *root, unsigned from, unsigned to);

#endif
