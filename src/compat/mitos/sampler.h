/* What the parts of Mitos' interface share. */
#ifndef MT_COMPAT_MITOS_SAMPLER_H
#define MT_COMPAT_MITOS_SAMPLER_H

#include "runtime/objects/label.h"
#include "runtime/session/module.h"

#include <Mitos.h>

/* A sample, with what held when it was taken. */
struct mt_mitos_sample {
    struct mt_sample sample;
    struct mt_site site;
    struct mt_label label;
    unsigned thread;
    int tid;
};

/* The sample that the calling thread's handler is being given, if `given` is that one. Otherwise
 * what can be found out now. */
struct mt_mitos_sample mt_mitos_recall(const struct perf_event_sample *given);

/* Fills in the sample's array and indices. */
void mt_mitos_resolve(struct perf_event_sample *sample, const struct mt_array *array);

#endif
