#include "sampling/hardware/reader.h"

static bool next_from_records(struct mt_ring *ring, const struct mt_channel_plan *channel,
                              struct mt_load_sample *sample)
{
    struct mt_record record;
    while (mt_ring_next_sample(ring, &record))
        if (mt_sample_parse(&record, channel->attributes.sample_type, sample))
            return true;
    return false;
}

static bool next_from_aux(struct mt_ring *ring, struct mt_spe_decoder *spe, bool arm_data_sources,
                          struct mt_load_sample *sample)
{
    for (size_t waiting = mt_ring_aux_waiting(ring); waiting; waiting--) {
        uint8_t byte;
        mt_ring_aux_take(ring, &byte, 1);
        if (mt_spe_feed(spe, byte, arm_data_sources, sample))
            return true;
    }
    return false;
}

/* SPE stops between records when its buffer is full. Only after a fault does it leave one cut off,
 * which would swallow the next, and the kernel flags both cases alike: see that nothing is held
 * over once all that came before the flag has been read. */
static void note_aux_losses(struct mt_ring *ring, struct mt_spe_decoder *spe)
{
    uint64_t gaps = ring->losses.aux_gaps;
    struct mt_record record;
    while (mt_ring_next_sample(ring, &record))
        ;
    if (ring->losses.aux_gaps != gaps)
        *spe = (struct mt_spe_decoder){0};
}

static bool is_wanted(const struct mt_plan *plan, const struct mt_load_sample *sample)
{
    if (!sample->user || !sample->address)
        return false;
    if (mt_sample_is(sample, PERF_MEM_OP_STORE))
        return true;
    /* IBS alone has no threshold of its own. */
    return mt_sample_is(sample, PERF_MEM_OP_LOAD) &&
           (plan->mechanism != MT_MECHANISM_IBS || sample->latency >= plan->threshold);
}

size_t mt_read_samples(struct mt_ring *ring, struct mt_spe_decoder *spe, const struct mt_plan *plan,
                       size_t index, struct mt_load_sample *samples, size_t most)
{
    const struct mt_channel_plan *channel = &plan->channels[index];
    size_t count = 0;
    while (count < most) {
        struct mt_load_sample *sample = &samples[count];
        if (channel->aux ? !next_from_aux(ring, spe, plan->arm_data_sources, sample)
                         : !next_from_records(ring, channel, sample))
            break;
        if (plan->mechanism == MT_MECHANISM_PEBS) { /* the event tells; not all CPUs' records do */
            union perf_mem_data_src source = {.val = sample->data_source};
            source.mem_op = channel->stores ? PERF_MEM_OP_STORE : PERF_MEM_OP_LOAD;
            sample->data_source = source.val;
        }
        count += is_wanted(plan, sample);
    }
    if (channel->aux && count < most)
        note_aux_losses(ring, spe);
    return count;
}
