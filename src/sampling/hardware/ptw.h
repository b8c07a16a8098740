/* Finds the PTWRITE values in an Intel PT stream that arrives in pieces, with libipt's packet
 * decoder. Signal-safe, apart from mt_ptw_init and mt_ptw_free. */
#ifndef MT_SAMPLING_HARDWARE_PTW_H
#define MT_SAMPLING_HARDWARE_PTW_H

#include "base/compiler.h"

enum { MT_PTW_PIECE = 16384, MT_PTW_LONGEST_PACKET = 16 };

/* It must not move after mt_ptw_init. */
struct mt_ptw_decoder {
    struct pt_packet_decoder *packets;
    uint64_t packet_count;
    uint64_t last_ip, value;
    bool synchronised, in_header, awaits_ip;
    /* libipt is given its buffer once, so the bytes still to be decoded lie at the very end. */
    size_t position;
    uint8_t bytes[MT_PTW_LONGEST_PACKET + MT_PTW_PIECE];
};

struct mt_ptwrite {
    uint64_t ip, value;
};

enum mt_ptw_result {
    MT_PTW_WRITE,
    MT_PTW_GAP,   /* writes may be missing here: an overflow, or bytes that make no sense */
    MT_PTW_EMPTY, /* give it the next piece */
};

/* False without memory. */
bool mt_ptw_init(struct mt_ptw_decoder *decoder);
void mt_ptw_free(struct mt_ptw_decoder *decoder);

/* Where to put the next `size` bytes, at most MT_PTW_PIECE. Only at the start or once empty. */
uint8_t *mt_ptw_room(struct mt_ptw_decoder *decoder, size_t size);

enum mt_ptw_result mt_ptw_next(struct mt_ptw_decoder *decoder, struct mt_ptwrite *write);

/* Bytes were lost: forgets those it has, and goes on from the next synchronisation point. */
void mt_ptw_restart(struct mt_ptw_decoder *decoder);

#endif
