/* Which perf events a hardware source needs on this machine, worked out from sysfs alone.
 * Signal-safe. */
#ifndef MT_SAMPLING_HARDWARE_PLAN_H
#define MT_SAMPLING_HARDWARE_PLAN_H

#include "base/settings.h"

#include <linux/perf_event.h>

enum { MT_MOST_CHANNELS = 4 }; /* loads and stores, on two kinds of core */

enum mt_mechanism {
    MT_MECHANISM_PT,
    MT_MECHANISM_PEBS,
    MT_MECHANISM_IBS,
    MT_MECHANISM_SPE,
};

/* One event with a ring of its own. */
struct mt_channel_plan {
    struct perf_event_attr attributes;
    struct perf_event_attr leader; /* must be opened first, if `led` */
    bool led;
    bool stores;  /* PEBS: it samples stores, not loads */
    bool aux;     /* its data comes through the AUX area */
    size_t bytes; /* of the ring, or of the AUX area */
    size_t least_aux_bytes;
};

struct mt_plan {
    const char *root;
    enum mt_mechanism mechanism;
    bool arm_data_sources; /* SPE: the cores are Arm's own, whose data source codes we know */
    uint64_t threshold;    /* the least latency of a load, in cycles */
    size_t count;
    struct mt_channel_plan channels[MT_MOST_CHANNELS];
};

/* Why something does not work here, and what would help. Each is a phrase with no full stop. */
struct mt_obstacle {
    char cause[160];
    const char *remedy;
};

/* Plans `source`, which is one of the hardware sources. False, with an obstacle, if the machine or
 * this build lacks it. */
bool mt_plan_source(struct mt_plan *plan, enum mt_source source, const struct mt_settings *settings,
                    struct mt_obstacle *obstacle);

/* Whether this build has the software tracer; if not, it fills `obstacle`. */
bool mt_tracer_is_built(struct mt_obstacle *obstacle);

/* Such as "Intel PEBS". */
const char *mt_mechanism_name(enum mt_mechanism mechanism);

/* Fills `obstacle`, with a cause given as to mt_format, and returns false. */
bool mt_obstruct(struct mt_obstacle *obstacle, const char *remedy, const char *cause, ...)
    MT_PRINTF(3, 4);

#endif
