#include "sampling/hardware/ptw.h"

#include <intel-pt.h>
#include <string.h>

/* The PSB packet, which no other sequence of packets can imitate. */
static const uint8_t boundary[MT_PTW_LONGEST_PACKET] = {2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82,
                                                        2, 0x82, 2, 0x82, 2, 0x82, 2, 0x82};

bool mt_ptw_init(struct mt_ptw_decoder *decoder)
{
    struct pt_config config;
    pt_config_init(&config);
    config.begin = decoder->bytes;
    config.end = decoder->bytes + sizeof decoder->bytes;
    decoder->packets = pt_pkt_alloc_decoder(&config);
    decoder->packet_count = 0;
    mt_ptw_restart(decoder);
    return decoder->packets;
}

void mt_ptw_free(struct mt_ptw_decoder *decoder)
{
    pt_pkt_free_decoder(decoder->packets);
    decoder->packets = NULL;
}

void mt_ptw_restart(struct mt_ptw_decoder *decoder)
{
    decoder->position = sizeof decoder->bytes;
    decoder->synchronised = decoder->awaits_ip = false;
}

static size_t bytes_left(const struct mt_ptw_decoder *decoder)
{
    return sizeof decoder->bytes - decoder->position;
}

uint8_t *mt_ptw_room(struct mt_ptw_decoder *decoder, size_t size)
{
    uint8_t *unfinished = decoder->bytes + decoder->position;
    memmove(unfinished - size, unfinished, bytes_left(decoder));
    decoder->position -= size;
    pt_pkt_sync_set(decoder->packets, decoder->position);
    return decoder->bytes + sizeof decoder->bytes - size;
}

/* Moves to the next boundary, or to the last bytes, which may be the start of one. Returns whether
 * it passed over anything but padding. */
static bool seek_boundary(struct mt_ptw_decoder *decoder)
{
    bool skipped = false;
    for (; bytes_left(decoder); decoder->position++) {
        const uint8_t *here = decoder->bytes + decoder->position;
        if (memcmp(here, boundary, MT_MIN(sizeof boundary, bytes_left(decoder))) == 0)
            break;
        skipped |= *here != 0;
    }
    decoder->synchronised = bytes_left(decoder) >= sizeof boundary;
    pt_pkt_sync_set(decoder->packets, decoder->position);
    return skipped;
}

/* A packet gives only the bytes of an address that differ from the last one. */
static uint64_t expand_ip(uint64_t last, const struct pt_packet_ip *packet)
{
    switch (packet->ipc) {
    case pt_ipc_update_16:
        return last >> 16 << 16 | packet->ip;
    case pt_ipc_update_32:
        return last >> 32 << 32 | packet->ip;
    case pt_ipc_update_48:
        return last >> 48 << 48 | packet->ip;
    case pt_ipc_sext_48:
        return packet->ip >> 47 ? packet->ip | UINT64_MAX << 48 : packet->ip;
    case pt_ipc_full:
        return packet->ip;
    default:
        return last;
    }
}

/* MT_PTW_EMPTY stands for a packet that gives nothing. */
static enum mt_ptw_result apply(struct mt_ptw_decoder *decoder, const struct pt_packet *packet)
{
    bool awaited = decoder->awaits_ip;
    switch (packet->type) {
    case ppt_psb:
        decoder->last_ip = 0;
        decoder->in_header = true;
        return MT_PTW_EMPTY;
    case ppt_psbend:
        decoder->in_header = false;
        return MT_PTW_EMPTY;
    case ppt_ovf:
        decoder->last_ip = 0;
        decoder->in_header = decoder->awaits_ip = false;
        return MT_PTW_GAP;
    case ppt_ptw:
        decoder->value = packet->payload.ptw.payload;
        decoder->awaits_ip = packet->payload.ptw.ip;
        return awaited ? MT_PTW_GAP : MT_PTW_EMPTY;
    case ppt_tip:
    case ppt_tip_pge:
    case ppt_tip_pgd:
    case ppt_fup:
        decoder->last_ip = expand_ip(decoder->last_ip, &packet->payload.ip);
        if (packet->type != ppt_fup || !awaited || decoder->in_header)
            return MT_PTW_EMPTY;
        decoder->awaits_ip = false;
        return packet->payload.ip.ipc == pt_ipc_suppressed ? MT_PTW_GAP : MT_PTW_WRITE;
    default:
        return MT_PTW_EMPTY;
    }
}

enum mt_ptw_result mt_ptw_next(struct mt_ptw_decoder *decoder, struct mt_ptwrite *write)
{
    if (!decoder->synchronised && seek_boundary(decoder))
        return MT_PTW_GAP;
    while (decoder->synchronised && bytes_left(decoder)) {
        struct pt_packet packet;
        int size = pt_pkt_next(decoder->packets, &packet, sizeof packet);
        if (size == -pte_eos && bytes_left(decoder) < MT_PTW_LONGEST_PACKET)
            break;
        if (size <= 0) {
            decoder->position++;
            decoder->synchronised = decoder->awaits_ip = false;
            return MT_PTW_GAP;
        }
        decoder->position += (size_t)size;
        decoder->packet_count++;
        enum mt_ptw_result result = apply(decoder, &packet);
        *write = (struct mt_ptwrite){decoder->last_ip, decoder->value};
        if (result != MT_PTW_EMPTY)
            return result;
    }
    return MT_PTW_EMPTY;
}
