/* The data caches of one of this machine's CPUs, as the kernel describes them. Signal-safe. */
#ifndef MT_PROFILE_CPU_CACHES_H
#define MT_PROFILE_CPU_CACHES_H

#include "profile/profile.h"

/* Fills in at most `most` rows, in the kernel's order, which is by level. Returns how many. */
size_t mt_read_cpu_caches(uint64_t cpu, struct mt_cache_row *caches, size_t most);

#endif
