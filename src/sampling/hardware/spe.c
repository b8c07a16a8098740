#include "sampling/hardware/spe.h"

#include <string.h>

/* Headers. Bits 4 and 5 give the payload's size, and the low bits of some are an index. */
enum {
    PADDING = 0x00,
    END = 0x01,
    EXTENSION = 0x20,
    EVENTS = 0x42,
    DATA_SOURCE = 0x43,
    LOAD_OR_STORE = 0x49,
    TIMESTAMP = 0x71,
    TOTAL_LATENCY = 0x98,
    INSTRUCTION_ADDRESS = 0xb0,
    DATA_ADDRESS = 0xb2,
    SIZE_BITS = 0x30,
};

enum {
    L1_ACCESS = 1 << 2,
    L1_REFILL = 1 << 3,
    LAST_LEVEL_ACCESS = 1 << 8,
    LAST_LEVEL_MISS = 1 << 9,
    OTHER_SOCKET = 1 << 10,
};

#define HIT(bit, number) (PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVL, bit) | PERF_MEM_S(LVLNUM, number))
#define MISSED(level) (PERF_MEM_S(LVL, MISS) | PERF_MEM_S(LVL, level))
#define ELSEWHERE (HIT(REM_CCE1, ANY_CACHE) | PERF_MEM_S(REMOTE, REMOTE))

static uint64_t level_from_arm_code(uint64_t code)
{
    switch (code) {
    case 0x0:
        return HIT(L1, L1);
    case 0x8:
        return HIT(L2, L2);
    case 0x9: /* another core */
    case 0xc: /* another cluster */
        return HIT(L3, ANY_CACHE);
    case 0xa: /* the cluster's cache */
    case 0xb: /* the system's */
        return HIT(L3, L3);
    case 0xd:
        return ELSEWHERE;
    case 0xe:
        return HIT(LOC_RAM, RAM);
    default:
        return 0;
    }
}

static uint64_t level_from_events(uint64_t events)
{
    if (events & OTHER_SOCKET)
        return ELSEWHERE;
    if (events & LAST_LEVEL_MISS)
        return MISSED(L3);
    if (events & LAST_LEVEL_ACCESS)
        return HIT(L3, L3);
    if (events & L1_REFILL)
        return MISSED(L1);
    return events & L1_ACCESS ? HIT(L1, L1) : PERF_MEM_S(LVL, NA);
}

static bool end_record(struct mt_spe_decoder *decoder, bool arm_data_sources,
                       struct mt_load_sample *sample)
{
    __typeof__(decoder->record) record = decoder->record;
    memset(decoder, 0, sizeof *decoder);
    if (!record.is_access || !record.ip || record.damaged)
        return false;
    bool coded = arm_data_sources && record.has_source && !record.is_store;
    uint64_t level = coded ? level_from_arm_code(record.source) : 0;
    /* An address's top byte holds a tag or, for an instruction, the exception level. */
    *sample = (struct mt_load_sample){
        .ip = record.ip << 8 >> 8,
        .address = record.address << 8 >> 8,
        .data_source = (record.is_store ? PERF_MEM_S(OP, STORE) : PERF_MEM_S(OP, LOAD)) |
                       (level ? level : level_from_events(record.events)),
        .latency = (uint32_t)record.latency,
        .user = (record.ip >> 61 & 3) == 0};
    return true;
}

static void end_packet(struct mt_spe_decoder *decoder)
{
    uint8_t header = decoder->packet.header;
    uint64_t payload = decoder->packet.payload;
    bool high_index = decoder->packet.extension & 3; /* none of those concerns us */
    memset(&decoder->packet, 0, sizeof decoder->packet);
    if (high_index)
        return;
    if (header == INSTRUCTION_ADDRESS) {
        decoder->record.ip = payload;
    } else if (header == DATA_ADDRESS) {
        decoder->record.address = payload;
    } else if (header == TOTAL_LATENCY) {
        decoder->record.latency = payload;
    } else if (header == LOAD_OR_STORE) {
        decoder->record.is_access = true;
        decoder->record.is_store = payload & 1;
    } else if ((header & ~SIZE_BITS) == EVENTS) {
        decoder->record.events = payload;
    } else if ((header & ~SIZE_BITS) == DATA_SOURCE) {
        decoder->record.source = payload;
        decoder->record.has_source = true;
    }
}

static void begin_packet(struct mt_spe_decoder *decoder, uint8_t header)
{
    if (header == PADDING) {
        decoder->packet.extension = 0;
    } else if ((header & ~3) == EXTENSION) {
        decoder->packet.extension = header;
    } else if (header < 0x40) { /* no such packet is defined, and it would have no payload */
        decoder->record.damaged = true;
    } else {
        decoder->packet.header = header;
        decoder->packet.size = (uint8_t)(1 << ((header & SIZE_BITS) >> 4));
    }
}

bool mt_spe_feed(struct mt_spe_decoder *decoder, uint8_t byte, bool arm_data_sources,
                 struct mt_load_sample *sample)
{
    if (!decoder->packet.size) {
        if (byte == END)
            return end_record(decoder, arm_data_sources, sample);
        begin_packet(decoder, byte);
        return false;
    }
    decoder->packet.payload |= (uint64_t)byte << 8 * decoder->packet.filled++;
    if (decoder->packet.filled < decoder->packet.size)
        return false;
    if (decoder->packet.header == TIMESTAMP)
        return end_record(decoder, arm_data_sources, sample);
    end_packet(decoder);
    return false;
}
