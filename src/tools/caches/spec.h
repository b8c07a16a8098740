/* The caches of another machine, as `memtrace report --cache` takes them. */
#ifndef MT_TOOLS_CACHES_SPEC_H
#define MT_TOOLS_CACHES_SPEC_H

#include "model/cache/caches.h"

/* `spec` is a list of sizes, such as "32K,1M,32M", or the path of an XML file from hwloc's lstopo.
 * Returns NULL, or a sentence on what is wrong, which the caller frees. */
char *mt_caches_parse(const char *spec, struct mt_caches *caches);

#endif
