/* The memory that a perf event shares with the kernel: a ring of records and, for Intel PT and Arm
 * SPE, an AUX area of raw bytes. One reader at a time. Signal-safe. */
#ifndef MT_SAMPLING_HARDWARE_RING_H
#define MT_SAMPLING_HARDWARE_RING_H

#include "base/compiler.h"

#include <linux/perf_event.h>

struct mt_ring_losses {
    uint64_t records;   /* dropped by the kernel because the ring was full */
    uint64_t throttles; /* times that the kernel paused an event that fired too often */
    uint64_t aux_gaps;  /* stretches of the AUX area with bytes missing in or after them */
};

/* A zeroed struct is an unmapped ring. */
struct mt_ring {
    struct perf_event_mmap_page *page;
    uint8_t *data, *aux;
    size_t data_size, aux_size; /* powers of two */
    struct mt_ring_losses losses;
};

/* The start of a record. None that we ask for is longer. */
struct mt_record {
    struct perf_event_header header;
    uint64_t words[15];
};

/* Maps a ring of up to `bytes` or, with `aux`, a small ring and an AUX area of up to `bytes`. Takes
 * less if locked memory is short. Returns 0 or an errno value: EPERM if too little is left. */
int mt_ring_map(struct mt_ring *ring, int fd, size_t bytes, bool aux);
void mt_ring_unmap(struct mt_ring *ring);

/* Takes the next sample out of the ring, counting the losses that are reported before it. False
 * when there is none. */
bool mt_ring_next_sample(struct mt_ring *ring, struct mt_record *record);

/* How many bytes wait in the AUX area. The kernel publishes them when the event is disabled. */
size_t mt_ring_aux_waiting(const struct mt_ring *ring);

/* Takes `size` waiting bytes out of the AUX area, into `to` unless that is NULL. */
void mt_ring_aux_take(struct mt_ring *ring, void *to, size_t size);

#endif
