/* The level of memory that would serve an access which no hardware measured, in a model of fully
 * associative LRU caches of the machine's sizes. */
#ifndef MT_TOOLS_EXPORT_MITOS_PREDICT_H
#define MT_TOOLS_EXPORT_MITOS_PREDICT_H

#include "model/cache/caches.h"
#include "tools/trace/meter.h"

struct mt_prediction {
    uint64_t data_source; /* perf's data_src; 0 if nothing can be predicted */
    unsigned latency;     /* typical of that level, in cycles */
};

/* The distance is the reading's, if the trace shows the line's previous use. If not, it is drawn
 * from the farther reuses that the whole run saw at the site. `whole` says that the trace has every
 * earlier access of the thread, so that there was no such use. */
struct mt_prediction mt_predict(const struct mt_caches *caches, const struct mt_trace_site *site,
                                struct mt_reading reading, bool whole, uint64_t *random);

#endif
