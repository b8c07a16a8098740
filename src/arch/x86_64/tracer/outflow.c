#include "arch/x86_64/tracer/outflow.h"

static void pass(struct mt_outflow *flow, const mt_entry *entries, size_t count)
{
    if (count && !flow->refused)
        flow->refused = !flow->client->recorded(flow->client->self, entries, count,
                                                flow->cache->sites, flow->cache->flushes);
}

void mt_outflow_flush(struct mt_outflow *flow)
{
    pass(flow, flow->entries, flow->count);
    flow->count = 0;
}

void mt_outflow_add(struct mt_outflow *flow, mt_entry entry)
{
    flow->entries[flow->count++] = entry;
    if (flow->count == MT_LENGTH(flow->entries))
        mt_outflow_flush(flow);
}

/* Adds the access at `words`, or the active elements of the gather there. Returns its end. */
static const mt_entry *add_record(struct mt_outflow *flow, const mt_entry *words)
{
    uint32_t site = mt_entry_site(words[0]);
    const struct mt_lanes *lanes = &flow->cache->lanes[site];
    if (!lanes->count) {
        mt_outflow_add(flow, words[0]);
        return words + 1;
    }
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        uint64_t index = lanes->index_size == 8
                             ? words[2 + lane]
                             : (uint64_t)(int32_t)(words[2 + lane / 2] >> lane % 2 * 32);
        if (words[1] >> lane & 1)
            mt_outflow_add(flow, mt_entry_make(words[0] + (index << lanes->scale), site));
    }
    return words + MT_LANE_WORDS;
}

void mt_outflow_buffer(struct mt_outflow *flow, const mt_entry *start)
{
    struct mt_cache_data *data = flow->cache->data;
    const mt_entry *end = (const mt_entry *)data->cursor;
    if (!data->gathered) {
        pass(flow, start, (size_t)(end - start));
        return;
    }
    data->gathered = false;
    while (start < end)
        start = add_record(flow, start);
    mt_outflow_flush(flow);
}

void mt_outflow_transport(struct mt_outflow *flow, const mt_entry *start, struct mt_thread *thread,
                          uint32_t (*site_at)(struct mt_thread *, uintptr_t))
{
    const struct mt_transport *transport = flow->client->transport;
    const mt_entry *end = (const mt_entry *)flow->cache->data->cursor;
    mt_entry fetched[512];
    size_t count, most = MT_LENGTH(fetched);
    do {
        count = transport->fetch(thread, fetched, most, site_at, &flow->lost);
        /* Any left over are of an instruction that a signal stopped, and that will run again. */
        for (size_t used = 0; start < end && (*start || used < count);)
            if (*start) {
                start = add_record(flow, start);
            } else {
                mt_outflow_add(flow, fetched[used++]);
                start++;
            }
    } while (count == most && !flow->lost);
    flow->lost |= start < end;
    mt_outflow_flush(flow);
}
