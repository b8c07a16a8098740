#include "arch/x86_64/tracer/delivery.h"

static void pass(struct mt_delivery *delivery, const mt_entry *entries, size_t count)
{
    if (count && !delivery->refused)
        delivery->refused =
            !delivery->client->recorded(delivery->client->self, entries, count,
                                        delivery->cache->sites, delivery->cache->flushes);
}

void mt_delivery_flush(struct mt_delivery *delivery)
{
    pass(delivery, delivery->entries, delivery->count);
    delivery->count = 0;
}

void mt_delivery_add(struct mt_delivery *delivery, mt_entry entry)
{
    delivery->entries[delivery->count++] = entry;
    if (delivery->count == MT_LENGTH(delivery->entries))
        mt_delivery_flush(delivery);
}

/* Adds the access at `words`, or the active elements of the gather there. Returns its end. */
static const mt_entry *add_record(struct mt_delivery *delivery, const mt_entry *words)
{
    uint32_t site = mt_entry_site(words[0]);
    const struct mt_lanes *lanes = &delivery->cache->lanes[site];
    if (!lanes->count) {
        mt_delivery_add(delivery, words[0]);
        return words + 1;
    }
    for (unsigned lane = 0; lane < lanes->count; lane++) {
        uint64_t index = lanes->index_size == 8
                             ? words[2 + lane]
                             : (uint64_t)(int32_t)(words[2 + lane / 2] >> lane % 2 * 32);
        if (words[1] >> lane & 1)
            mt_delivery_add(delivery, mt_entry_make(words[0] + (index << lanes->scale), site));
    }
    return words + MT_LANE_WORDS;
}

void mt_delivery_buffer(struct mt_delivery *delivery, const mt_entry *start)
{
    struct mt_cache_data *data = delivery->cache->data;
    const mt_entry *end = (const mt_entry *)data->cursor;
    if (!data->gathered) {
        pass(delivery, start, (size_t)(end - start));
        return;
    }
    data->gathered = false;
    while (start < end)
        start = add_record(delivery, start);
    mt_delivery_flush(delivery);
}

void mt_delivery_transport(struct mt_delivery *delivery, const mt_entry *start,
                           struct mt_thread *thread,
                           uint32_t (*site_at)(struct mt_thread *, uintptr_t))
{
    const struct mt_transport *transport = delivery->client->transport;
    const mt_entry *end = (const mt_entry *)delivery->cache->data->cursor;
    mt_entry fetched[512];
    size_t count, most = MT_LENGTH(fetched);
    do {
        count = transport->fetch(thread, fetched, most, site_at, &delivery->lost);
        /* Any left over are of an instruction that a signal stopped, and that will run again. */
        for (size_t used = 0; start < end && (*start || used < count);)
            if (*start) {
                start = add_record(delivery, start);
            } else {
                mt_delivery_add(delivery, fetched[used++]);
                start++;
            }
    } while (count == most && !delivery->lost);
    delivery->lost |= start < end;
    mt_delivery_flush(delivery);
}
