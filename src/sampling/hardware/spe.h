/* Decodes the records of Arm's Statistical Profiling Extension, a byte at a time, so that they may
 * be split anywhere. Pure. */
#ifndef MT_SAMPLING_HARDWARE_SPE_H
#define MT_SAMPLING_HARDWARE_SPE_H

#include "sampling/hardware/sample.h"

/* Zero it to start, or to start again after lost bytes. */
struct mt_spe_decoder {
    struct {
        uint8_t extension, header; /* the first of two header bytes, or 0; and the last */
        uint8_t size, filled;      /* of the payload */
        uint64_t payload;
    } packet;
    struct {
        uint64_t ip, address, events, source, latency;
        bool has_source, is_access, is_store, damaged;
    } record;
};

/* Returns true, and fills `sample`, if `byte` ends the record of a load or store. The meaning of
 * data source codes is up to the core's maker: they are used only with `arm_data_sources`. */
bool mt_spe_feed(struct mt_spe_decoder *decoder, uint8_t byte, bool arm_data_sources,
                 struct mt_load_sample *sample);

#endif
