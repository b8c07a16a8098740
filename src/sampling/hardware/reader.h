/* Loads and stores from a channel, alike whether PEBS, IBS or SPE took them. Signal-safe. */
#ifndef MT_SAMPLING_HARDWARE_READER_H
#define MT_SAMPLING_HARDWARE_READER_H

#include "sampling/hardware/plan.h"
#include "sampling/hardware/spe.h"

/* Takes up to `most` samples out of the ring of the plan's channel `index`, and returns how many.
 * It leaves out the kernel's, other operations, and loads under the threshold. Each sample's data
 * source says either load or store. `spe` carries a record that is cut off to the next call. */
size_t mt_read_samples(struct mt_ring *ring, struct mt_spe_decoder *spe, const struct mt_plan *plan,
                       size_t index, struct mt_load_sample *samples, size_t most);

#endif
