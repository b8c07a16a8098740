/* The two formats behind trace.h. A failure sets the trace's problem. */
#ifndef MT_TOOLS_TRACE_READERS_H
#define MT_TOOLS_TRACE_READERS_H

#include "tools/trace/contents.h"

struct mt_scan {
    struct mt_trace *trace;
    const char *task;
    mt_access_visitor *visit;
    void *context;
    struct mt_access access; /* the reader keeps it up to date, but for `sample` */
};

/* Visits scan->access, and clears its two flags. */
static inline void mt_scan_deliver(struct mt_scan *scan)
{
    struct mt_access *access = &scan->access;
    access->opens_sample |= access->opens_thread;
    access->sample += access->opens_sample;
    scan->visit(access, scan->context);
    access->opens_sample = access->opens_thread = false;
}

/* Reads all of our trace but its accesses, and notes where those are. */
void mt_saved_index(struct mt_trace *trace);
void mt_saved_scan(struct mt_scan *scan);

void mt_memgaze_scan(struct mt_scan *scan);

#endif
