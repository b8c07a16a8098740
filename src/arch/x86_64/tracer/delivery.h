/* Delivers recorded accesses to the client, as one plain entry each. Gathers, which translated code
 * records in a longer form, and `rep` strings, which it does not record, are expanded here. */
#ifndef MT_ARCH_X86_64_TRACER_DELIVERY_H
#define MT_ARCH_X86_64_TRACER_DELIVERY_H

#include "arch/x86_64/tracer/cache.h"

struct mt_delivery {
    const struct mt_trace_client *client;
    struct mt_cache *cache;
    bool refused; /* the client wants no more */
    bool lost;    /* the transport had a gap */
    size_t count;
    mt_entry entries[1024];
};

/* Passes on the words from `start` up to the cursor. */
void mt_delivery_buffer(struct mt_delivery *delivery, const mt_entry *start);

/* The same after ptwrite, where a word of 0 stands for the transport's next entry. */
void mt_delivery_transport(struct mt_delivery *delivery, const mt_entry *start,
                           struct mt_thread *thread,
                           uint32_t (*site_at)(struct mt_thread *, uintptr_t));

void mt_delivery_add(struct mt_delivery *delivery, mt_entry entry);
void mt_delivery_flush(struct mt_delivery *delivery);

#endif
