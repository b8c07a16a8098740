/* The running counters of one thread, or of the node. One thread at a time may use a meter, and it
 * need not be the thread that is counted. */
#ifndef MT_HPMPROF_METER_H
#define MT_HPMPROF_METER_H

#include "hpmprof/papi.h"

enum { MT_MOST_EVENTS = 64, MT_EVENT_NAME_SIZE = 128 };

enum mt_event_route { MT_THROUGH_KERNEL, MT_THROUGH_PAPI, MT_THROUGH_PAPI_UNCORE };

struct mt_hpm_event {
    char name[MT_EVENT_NAME_SIZE];
    enum mt_event_route route;
    bool lost;               /* a reading failed, so its counts are too low to be reported */
    uint64_t missed_threads; /* that could not count it */
};

/* What a rank counts. */
struct mt_events {
    unsigned group;
    size_t count;
    struct mt_hpm_event items[MT_MOST_EVENTS];
};

/* A zeroed struct with a `tid`, which is 0 for the node, is a meter without events. */
struct mt_hpm_meter {
    int tid;
    size_t count, papi_count;
    struct mt_papi_set set;
    struct mt_gauge {
        struct mt_hpm_event *event;
        struct mt_perf direct; /* closed if it is in the set */
        uint64_t last;
    } gauges[MT_MOST_EVENTS];
};

/* Returns NULL, or why the event cannot be counted beside those that the meter has. */
const char *mt_hpm_meter_add(struct mt_hpm_meter *meter, struct mt_hpm_event *event);

/* Counts from now on. Returns NULL, or why PAPI's events do not run. */
const char *mt_hpm_meter_start(struct mt_hpm_meter *meter);

/* Sets counts[i] to what gauge i has counted since the last call. Marks events that are lost. */
void mt_hpm_meter_read(struct mt_hpm_meter *meter, uint64_t counts[static MT_MOST_EVENTS]);

void mt_hpm_meter_close(struct mt_hpm_meter *meter);

#endif
