/* hardware.xml as LLNL's main branch of MemAxes reads it. That is a format of its own, in which
 * each CPU lies in a NUMA node and in three levels of cache. */
#ifndef MT_TOOLS_EXPORT_MITOS_TOPOLOGY_H
#define MT_TOOLS_EXPORT_MITOS_TOPOLOGY_H

#include "model/cache/caches.h"

/* MemAxes crashes on a sample whose CPU is not in the file, so each of `cpus` is. One that this
 * machine lacks gets caches of the job's sizes, of which only the last is shared. */
void mt_memaxes_write_topology(const char *folder, const char *host, const struct mt_caches *caches,
                               const int64_t *cpus, size_t count);

#endif
