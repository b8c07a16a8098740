#include "sampling/hardware/ring.h"

#include "base/pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LEAST_AUX_PAGES = 2 }; /* Arm SPE accepts no fewer */

/* Maps `extra` bytes plus the largest power of two that is allowed, from *size down to `least`. */
static void *map_largest(int fd, size_t offset, size_t extra, size_t *size, size_t least,
                         struct perf_event_mmap_page *announce)
{
    for (*size = (size_t)1 << (mt_bit_length(MT_MAX(*size, least)) - 1);; *size /= 2) {
        if (announce) {
            announce->aux_offset = offset;
            announce->aux_size = *size;
        }
        /* Writable, so that the kernel waits for our tail instead of overwriting. */
        void *pages = mt_pages_map(NULL, extra + *size, PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                                   (int64_t)offset);
        if (pages || *size == least || (errno != EPERM && errno != ENOMEM))
            return pages;
    }
}

int mt_ring_map(struct mt_ring *ring, int fd, size_t bytes, bool aux)
{
    size_t page = (size_t)getpagesize();
    ring->data_size = aux ? page : bytes;
    ring->page = map_largest(fd, 0, page, &ring->data_size, page, NULL);
    if (!ring->page)
        return errno;
    ring->data = (uint8_t *)ring->page + page;
    if (!aux)
        return 0;
    ring->aux_size = bytes;
    ring->aux = map_largest(fd, page + ring->data_size, 0, &ring->aux_size, LEAST_AUX_PAGES * page,
                            ring->page);
    if (ring->aux)
        return 0;
    int error = errno;
    mt_ring_unmap(ring);
    return error;
}

void mt_ring_unmap(struct mt_ring *ring)
{
    mt_pages_put(ring->aux, ring->aux_size);
    mt_pages_put(ring->page, (size_t)getpagesize() + ring->data_size);
    *ring = (struct mt_ring){.losses = ring->losses};
}

static void copy_out(void *to, const uint8_t *area, size_t area_size, uint64_t position,
                     size_t size)
{
    size_t start = position & (area_size - 1), first = MT_MIN(size, area_size - start);
    memcpy(to, area + start, first);
    memcpy((uint8_t *)to + first, area, size - first);
}

static void count_losses(struct mt_ring_losses *losses, const struct mt_record *record)
{
    switch (record->header.type) {
    case PERF_RECORD_LOST: /* id, lost */
        losses->records += record->words[1];
        break;
    case PERF_RECORD_LOST_SAMPLES:
        losses->records += record->words[0];
        break;
    case PERF_RECORD_THROTTLE:
        losses->throttles++;
        break;
    case PERF_RECORD_AUX: /* offset, size, flags */
        if (record->words[2] & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL))
            losses->aux_gaps++;
        break;
    default:
        break;
    }
}

bool mt_ring_next_sample(struct mt_ring *ring, struct mt_record *record)
{
    if (!ring->page)
        return false;
    uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
    uint64_t tail = ring->page->data_tail;
    bool found = false;
    while (tail != head && !found) {
        copy_out(&record->header, ring->data, ring->data_size, tail, sizeof record->header);
        size_t size = record->header.size;
        if (size < sizeof record->header || size > head - tail) {
            ring->losses.records++;
            tail = head;
            break;
        }
        copy_out(record, ring->data, ring->data_size, tail, MT_MIN(size, sizeof *record));
        tail += size;
        found = record->header.type == PERF_RECORD_SAMPLE;
        count_losses(&ring->losses, record);
    }
    __atomic_store_n(&ring->page->data_tail, tail, __ATOMIC_RELEASE);
    return found;
}

size_t mt_ring_aux_waiting(const struct mt_ring *ring)
{
    if (!ring->aux)
        return 0;
    uint64_t head = __atomic_load_n(&ring->page->aux_head, __ATOMIC_ACQUIRE);
    return MT_MIN(head - ring->page->aux_tail, ring->aux_size);
}

void mt_ring_aux_take(struct mt_ring *ring, void *to, size_t size)
{
    uint64_t tail = ring->page->aux_tail;
    if (to)
        copy_out(to, ring->aux, ring->aux_size, tail, size);
    __atomic_store_n(&ring->page->aux_tail, tail + size, __ATOMIC_RELEASE);
}
