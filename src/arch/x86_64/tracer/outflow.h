/* Turns what translated code wrote, and what a repeat did, into plain entries for the client. */
#ifndef MT_ARCH_X86_64_TRACER_OUTFLOW_H
#define MT_ARCH_X86_64_TRACER_OUTFLOW_H

#include "arch/x86_64/tracer/cache.h"

struct mt_outflow {
    const struct mt_trace_client *client;
    struct mt_cache *cache;
    bool refused; /* the client wants no more */
    bool lost;    /* the transport had a gap */
    size_t count;
    mt_entry entries[1024];
};

/* Passes on the words from `start` up to the cursor. */
void mt_outflow_buffer(struct mt_outflow *flow, const mt_entry *start);

/* The same after ptwrite, where a word of 0 stands for the transport's next entry. */
void mt_outflow_transport(struct mt_outflow *flow, const mt_entry *start, struct mt_thread *thread,
                          uint32_t (*site_at)(struct mt_thread *, uintptr_t));

void mt_outflow_add(struct mt_outflow *flow, mt_entry entry);
void mt_outflow_flush(struct mt_outflow *flow);

#endif
